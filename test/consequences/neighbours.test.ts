import { expect, it } from "vitest";
import { liveNeighbours } from "../../src/consequences/neighbours.js";
import { objectsSource } from "../../src/live/snapshot/list-source.js";
import { DEPLOYMENT } from "../../src/object/kinds.js";
import { unreadable } from "../../src/object/live-source.js";

const NAMESPACES = Array.from({ length: 20 }, (_, index) => `team-${index}`);
const manifests = NAMESPACES.map((namespace) => ({ object: { ...DEPLOYMENT, metadata: { name: "web", namespace } } }));

async function listEach(mayListAll) {
  const source = objectsSource(manifests, "live.json");
  const asked = [];
  const list = async (resource, namespace) => {
    asked.push(namespace);
    return namespace === undefined && !mayListAll ? unreadable("forbidden") : source.list(resource, namespace);
  };
  const neighbours = liveNeighbours({ ...source, list });
  const lists = await Promise.all([...NAMESPACES, ...NAMESPACES].map((one) => neighbours.list(DEPLOYMENT, one)));
  const namespaces = lists
    .slice(0, NAMESPACES.length)
    .flatMap(({ value }) => value.map((one) => one.metadata.namespace));
  return { asked, namespaces };
}

it("lists a kind a few times, however many namespaces are asked for", async () => {
  const { asked, namespaces } = await listEach(true);
  expect(namespaces).toEqual(NAMESPACES);
  expect(asked.length).toBeLessThanOrEqual(4);
});

it("lists each namespace once where all may not be listed", async () => {
  const { asked, namespaces } = await listEach(false);
  expect(namespaces).toEqual(NAMESPACES);
  expect(asked).toHaveLength(NAMESPACES.length + 1);
});
