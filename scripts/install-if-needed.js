// Lets `npm start`, `npm test` and `npm pack` work alone on a fresh clone.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";

// In a global install from a git URL, as pre-commit makes, npm passes --global on to the clone, which then gets no packages.
const IN_THE_CLONE = ["--global=false", "--location=project"];
const ARGS = ["ci", ...IN_THE_CLONE, "--include=dev", "--ignore-scripts", "--no-audit", "--no-fund"];

const { npm_config_global, npm_config_install_links, _PACOTE_NO_PREPARE_: gitUrl } = process.env;
if (gitUrl && npm_config_global === "true" && npm_config_install_links !== "true") {
  console.error("Add --install-links: without it, npm installs only a link to a clone that it then deletes.");
  process.exit(1);
}

if (!existsSync(new URL("../node_modules/.package-lock.json", import.meta.url))) {
  const install = spawnSync("npm", ARGS, { stdio: ["ignore", 2, 2], shell: process.platform === "win32" });
  process.exit(install.status ?? 1);
}
