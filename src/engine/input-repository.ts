import { join, sep } from "node:path";
import { KubedeltaError } from "../object/errors.js";
import { type ManifestInput, withFilesRenamed } from "../object/manifest.js";
import { type Checkout, checkOut, type Repository } from "../system/repository.js";
import { type InputOptions, type InputSetting, readInput } from "./input.js";

/** Fetches the repository, reads the sources in it, and removes it again. */
export async function readRepository(
  repository: Repository,
  options: InputOptions,
  { open, revision }: InputSetting,
): Promise<ManifestInput> {
  if (revision !== undefined)
    throw new KubedeltaError(
      "--base names a revision of the working directory, and this source has its own repository",
    );
  const checkout = await checkOut(repository);
  try {
    return await readCheckout(checkout, options, open);
  } finally {
    checkout.remove();
  }
}

/** The same options, with their paths in the checkout. */
export function inCheckout<T extends InputOptions>({ folder }: Checkout, options: T): T {
  const { files, kustomize, values, chart } = options;
  const located = (path: string): string => join(folder, path);
  return {
    ...options,
    repository: undefined,
    files: files?.map(located),
    kustomize: kustomize?.map(located),
    values: values?.map(located),
    chart: chart?.startsWith(".") ? located(chart) : chart,
  };
}

/** Files are named from the root of the repository. */
export async function readCheckout(
  checkout: Checkout,
  options: InputOptions,
  open: InputSetting["open"],
): Promise<ManifestInput> {
  const named = (text: string): string => text.replaceAll(checkout.folder + sep, "").replaceAll(checkout.folder, ".");
  const input = await readInput(inCheckout(checkout, options), { open }).catch((error) => {
    throw error instanceof KubedeltaError ? new KubedeltaError(named(error.message)) : error;
  });
  return withFilesRenamed(input, named);
}
