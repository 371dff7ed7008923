import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, renameSync, symlinkSync } from "node:fs";
import { join } from "node:path";

/** Writes a new certificate for loopback into `mount`, by the swap of links with which the kubelet updates a Secret. */
export function mountCertificate(mount: string, generation: string, days = 2) {
  const folder = join(mount, `..${generation}`);
  mkdirSync(folder, { recursive: true });
  const request = `req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days ${days} -out tls.crt -keyout tls.key`;
  const names = ["-subj", `/CN=${generation}`, "-addext", "subjectAltName=IP:127.0.0.1"];
  execFileSync("openssl", [...request.split(" "), ...names], { cwd: folder, stdio: "ignore" });
  symlinkSync(`..${generation}`, join(mount, "..next"));
  renameSync(join(mount, "..next"), join(mount, "..data"));
  for (const name of ["tls.crt", "tls.key"]) {
    symlinkSync(`..data/${name}`, join(mount, "..next"));
    renameSync(join(mount, "..next"), join(mount, name));
  }
  return readFileSync(join(mount, "tls.crt"));
}
