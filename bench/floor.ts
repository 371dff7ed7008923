// The least that any diff must do: parse the manifests, list each kind once, and deep-compare. It predicts nothing.
// `floor FOLDER URL CA_FILE TOKEN` prints the objects in which a stated value differs.
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import type { IncomingMessage } from "node:http";
import { get } from "node:https";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { loadAll } from "js-yaml";

interface Named {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: { readonly namespace: string; readonly name: string };
}

const [folder = "", url = "", caFile = "", token = ""] = process.argv.slice(2);
const manifests = readdirSync(folder).flatMap((file) => loadAll(readFileSync(join(folder, file), "utf8")) as Named[]);
const nameOf = ({ kind, metadata }: Named): string => `${kind}.${metadata.namespace}.${metadata.name}`;

const live = new Map<string, Named>();
await Promise.all([...new Map(manifests.map(({ kind, apiVersion }) => [kind, apiVersion]))].map(list));
console.log(
  manifests
    .filter((manifest) => !holds(live.get(nameOf(manifest)), manifest))
    .map(nameOf)
    .join("\n"),
);

async function list([kind, apiVersion]: [string, string]): Promise<void> {
  const path = `/${apiVersion === "v1" ? "api" : "apis"}/${apiVersion}/${kind.toLowerCase()}s`;
  const request = get(url + path, { ca: readFileSync(caFile), headers: { authorization: `Bearer ${token}` } });
  const [response] = (await once(request, "response")) as [IncomingMessage];
  const { items }: { items: Named[] } = JSON.parse((await buffer(response)).toString());
  for (const item of items) live.set(nameOf({ ...item, kind }), { ...item, apiVersion, kind });
}

function holds(stored: unknown, stated: unknown): boolean {
  if (typeof stated !== "object" || stated === null) return stored === stated;
  if (typeof stored !== "object" || stored === null) return false;
  return Object.entries(stated).every(([key, value]) => holds(Reflect.get(stored, key), value));
}
