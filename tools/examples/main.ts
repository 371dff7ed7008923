// Makes examples/cluster.snapshot on a real server: an older revision of the manifests, and one edit by hand.
import { readdirSync, readFileSync } from "node:fs";
import { snapshot } from "../../src/index.js";
import { startControlPlane, waitFor } from "../../test/support/control-plane.js";

const FOLDER = "examples/manifests";

const older = readdirSync(FOLDER)
  .map((file) => readFileSync(`${FOLDER}/${file}`, "utf8"))
  .join("---\n")
  .replace("limit_percentage: 77", "limit_percentage: 75")
  .replace("client_max_body_size 8m", "client_max_body_size 1m")
  .replace(/.*protocol: UDP.*\n/, "");

const plane = await startControlPlane();
try {
  await plane.kubectl(["create", "namespace", "shop"]);
  // The first apply installs the CRD, and fails on its resource.
  await waitFor("the apply", async () => (await plane.kubectl(["apply", "-f", "-"], older)).code === 0);
  const edit = await plane.kubectl(["set", "image", "-n", "shop", "deployment/web", "web=web:debug"]);
  if (edit.code !== 0) throw new Error(edit.stderr);
  await snapshot({ files: [FOLDER], kubeconfig: plane.kubeconfig, outputFile: "examples/cluster.snapshot" });
} finally {
  await plane.stop();
}
