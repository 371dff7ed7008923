import { messageOf } from "../object/errors.js";

const SYSTEM_ERRORS: Readonly<Record<string, string>> = {
  ENOENT: "no such file or directory",
  ENOTDIR: "no such file or directory",
  EACCES: "permission denied",
  EISDIR: "it is a directory",
  ELOOP: "too many levels of symbolic links",
  ERR_STRING_TOO_LONG: "it is larger than 500 MiB",
};

export function whyUnreadable(error: unknown): string {
  return SYSTEM_ERRORS[(error as NodeJS.ErrnoException).code ?? ""] ?? messageOf(error);
}
