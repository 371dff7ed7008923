import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";

const NAMES = ["chromium", "chromium-browser", "google-chrome"];

/** `KUBEDELTA_CHROMIUM`, or the first such browser on the PATH. */
export function findChromium(): string | undefined {
  const folders = (process.env.PATH ?? "").split(delimiter);
  return (
    process.env.KUBEDELTA_CHROMIUM ||
    NAMES.flatMap((name) => folders.map((folder) => join(folder, name))).find((path) => existsSync(path))
  );
}

export function launchChromium() {
  const executablePath = findChromium();
  if (!executablePath) throw new Error("There is no Chromium: install it, or set KUBEDELTA_CHROMIUM to its path.");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic"] });
}
