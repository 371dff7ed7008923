/** A file of manifests, from wherever it is kept, or the reason why it cannot be had. */
export type SourceFile = { readonly name: string } & ({ read(): Uint8Array } | { readonly fault: string });

/** The files of a folder that are read. */
export const MANIFEST_FILE = /\.(?:json|yaml|yml)$/;

export function withoutManifests(folder: string, recursive: boolean): SourceFile {
  const advice = recursive ? "" : ". Use -R to read subdirectories";
  return { name: folder, fault: `no .yaml, .yml or .json file in this directory${advice}` };
}
