import { homedir } from "node:os";
import { join } from "node:path";

/** Where what cannot be made again is kept between runs, unlike the cache. */
export function stateFolder(section: string): string {
  return join(process.env.XDG_STATE_HOME || join(homedir(), ".local", "state"), "kubedelta", section);
}
