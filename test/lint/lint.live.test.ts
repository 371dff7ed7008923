import { expect, it } from "vitest";
import { withoutBookkeeping } from "../../src/object/bookkeeping.js";
import { groupOf } from "../../src/object/identity.js";
import { builtinResource } from "../../src/schema/builtin/index.js";
import { describeLive } from "../support/live.js";
import { filter, objectIn } from "./filter.js";
import { generated, SAMPLE_COUNT, STYLES } from "./generated.js";

const COUNT = SAMPLE_COUNT * 4 * Number(process.env.KUBEDELTA_LINT_ROUNDS ?? 1);
/** What the server draws anew for each request. */
const DRAWN =
  /[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}|"(?:lastPhaseTransitionTime|lastTransitionTime|timeAdded)":"[^"]*"/g;

describeLive("lint --fix on a real server", (plane) => {
  async function stored(object, route: "create" | "apply") {
    const { apiVersion, plural, namespaced } = builtinResource(object);
    const list = `/${groupOf(apiVersion) ? "apis" : "api"}/${apiVersion}${namespaced ? "/namespaces/default" : ""}/${plural}`;
    const { status, body } =
      route === "create"
        ? await plane.request("POST", `${list}?dryRun=All`, object)
        : await plane.request(
            "PATCH",
            `${list}/${object.metadata.name}?dryRun=All&fieldManager=test`,
            object,
            "application/apply-patch+yaml",
          );
    return status < 300 ? JSON.stringify(withoutBookkeeping(body)).replace(DRAWN, "") : undefined;
  }

  it("stores the same object before and after", async () => {
    const styles = Object.keys(STYLES);
    let [compared, edits] = [0, 0];
    for (let seed = 0; seed < COUNT; seed++) {
      const before = generated(seed, styles[seed % styles.length]);
      const { text: after, fixed } = await filter(before);
      for (const route of fixed.length > 0 ? (["create", "apply"] as const) : []) {
        const expected = await stored(objectIn(before), route);
        if (expected === undefined) continue;
        expect(await stored(objectIn(after), route), `seed ${seed}, ${route}:\n${before}`).toBe(expected);
        compared++;
        edits += fixed.length;
      }
    }
    if (process.env.KUBEDELTA_LINT_ROUNDS) console.log({ manifests: COUNT, compared, edits });
    expect(compared).toBeGreaterThan(COUNT / 2);
  });

  it.each([[[]], [["--server-side", "--force-conflicts"]]])(
    "stops undoing a hand edit once the zero is gone, as the manual warns: apply %j",
    async (flags) => {
      const name = `zero-${flags.length}`;
      const stated = `apiVersion: v1\nkind: Service\nmetadata: {name: ${name}}\nspec: {ports: [{port: 80}], publishNotReadyAddresses: false}\n`;
      async function afterHandEdit(manifest: string) {
        const path = `/api/v1/namespaces/default/services/${name}`;
        const apply = async () => expect((await plane.kubectl(["apply", ...flags, "-f", "-"], manifest)).code).toBe(0);
        await apply();
        await plane.request(
          "PATCH",
          path,
          { spec: { publishNotReadyAddresses: true } },
          "application/merge-patch+json",
        );
        await apply();
        return (await plane.request("GET", path)).body.spec.publishNotReadyAddresses;
      }
      expect(await afterHandEdit(stated)).toBeUndefined();
      expect(await afterHandEdit((await filter(stated)).text)).toBe(true);
    },
  );
});
