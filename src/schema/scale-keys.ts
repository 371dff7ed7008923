// Matches splitReplicasPath in k8s.io/apiextensions-apiserver/pkg/registry/customresource.

/** The keys of a scale subresource's path, such as `.spec.replicas`. */
export function scaleKeys(path: string): string[] {
  return path.replace(/^\./, "").split(".");
}
