import { gunzipSync } from "node:zlib";
import type { Installed, Release, ReleaseName } from "../../appliers/helm/release.js";
import { refOf } from "../../object/identity.js";
import { dig, digObject, digString, isObject, type JsonObject } from "../../object/json.js";
import { parseJson } from "../../object/json-text.js";
import { ABSENT, type ApiResource, found, type LiveSource, type Lookup, unreadable } from "../../object/live-source.js";
import type { Manifest } from "../../object/manifest.js";
import { parseRendered } from "./rendered.js";

/** It holds Secret values, which no message may quote. */
export interface StoredRelease extends Installed {
  readonly manifests: readonly Manifest[];
  /** The values that the user gave. */
  readonly values: JsonObject;
}

interface RecordName {
  readonly name: string;
  readonly revision: number;
  readonly status: string;
}

const SECRETS: ApiResource = { apiVersion: "v1", kind: "Secret", plural: "secrets", namespaced: true };
const CONFIG_MAPS: ApiResource = { apiVersion: "v1", kind: "ConfigMap", plural: "configmaps", namespaced: true };
const RECORD_NAME = /^sh\.helm\.release\.v1\.(.+)\.v(\d+)$/;
const LARGEST_RECORD = 64 << 20;

const known = new WeakMap<LiveSource, Map<string, Promise<Lookup<StoredRelease>>>>();

/** Reads a release's records, once for each source. `storageNamespace` is for a tool that keeps them elsewhere. */
export async function readRelease(
  source: LiveSource,
  { name, namespace }: ReleaseName,
  storageNamespace = namespace,
): Promise<Release & { readonly installed: Lookup<StoredRelease> }> {
  const releases = known.get(source) ?? new Map<string, Promise<Lookup<StoredRelease>>>();
  const key = `${storageNamespace}/${name}`;
  const installed = releases.get(key) ?? readFromAnyDriver(source, { name, namespace: storageNamespace });
  known.set(source, releases.set(key, installed));
  return { name, namespace, installed: await installed };
}

async function readFromAnyDriver(source: LiveSource, release: ReleaseName): Promise<Lookup<StoredRelease>> {
  const driver = process.env.HELM_DRIVER ?? "";
  if (driver === "sql") return unreadable("HELM_DRIVER keeps the release's record in a database");
  const [usual, other] = driver.startsWith("configmap") ? [CONFIG_MAPS, SECRETS] : [SECRETS, CONFIG_MAPS];
  const first = await listRecords(source, usual, release);
  if (first.state === "found") return readRecords(source, usual, release, first.value);
  const second = await listRecords(source, other, release);
  return second.state === "found" ? readRecords(source, other, release, second.value) : first;
}

/** The newest comes first. */
async function listRecords(
  source: LiveSource,
  driver: ApiResource,
  release: ReleaseName,
): Promise<Lookup<RecordName[]>> {
  const records: RecordName[] = [];
  const holds = (object: JsonObject): boolean =>
    RECORD_NAME.exec(refOf(object).name)?.[1] === release.name && dig(object, "metadata", "labels", "owner") === "helm";
  const collect = (objects: readonly JsonObject[]): void => {
    for (const object of objects.filter(holds)) {
      const { name } = refOf(object);
      const status = digString(object, "metadata", "labels", "status") ?? "";
      records.push({ name, revision: Number(RECORD_NAME.exec(name)?.[2]), status });
    }
  };
  const part = { name: `records of Helm release ${release.name}`, holds };
  const outcome = await source.stream(driver, release.namespace, collect, { metadataOnly: true, part });
  if (outcome.state === "unreadable") return unreadable(`the release's record cannot be read (${outcome.reason})`);
  return records.length > 0 ? found(records.sort((a, b) => b.revision - a.revision)) : ABSENT;
}

async function readRecords(
  source: LiveSource,
  driver: ApiResource,
  { namespace }: ReleaseName,
  records: readonly RecordName[],
): Promise<Lookup<StoredRelease>> {
  const [last] = records;
  // `helm uninstall --keep-history` leaves records, after which Helm installs afresh.
  if (!last || last.status === "uninstalled") return ABSENT;
  const current = records.find(({ status }) => status === "deployed") ?? last;
  const names = [...new Set([current, last])].map(({ name }) => ({ namespace, name }));
  const bodies: JsonObject[] = [];
  for (const answer of await source.get(driver, names)) {
    if (answer.state === "unreadable") return unreadable(`the release's record cannot be read (${answer.reason})`);
    if (answer.state === "absent") return unreadable("the release's record went while it was being read");
    if (source.info.secretValuesWithheld)
      return unreadable(
        `${source.info.name} withholds the release's record, which holds Secret values (see --include-secrets)`,
      );
    const body = decodeRecord(answer.value);
    if (typeof body === "string") return unreadable(`the release's record ${refOf(answer.value).name} ${body}`);
    bodies.push(body);
  }
  const [body, lastBody = body] = bodies;
  const { manifests, problems } = parseRendered(digString(body, "manifest") ?? "", current.name);
  if (problems[0]) return unreadable(`the manifest in ${current.name} cannot be read (${problems[0].file})`);
  return found({
    revision: current.revision,
    objects: manifests.map(({ object }) => object),
    appliedServerSide: body?.apply_method === "ssa",
    last: { revision: last.revision, status: last.status, appliedServerSide: lastBody?.apply_method === "ssa" },
    manifests,
    values: digObject(body, "config") ?? {},
  });
}

/** JSON, in gzip unless it is very old, in base64. A Secret adds its own base64. A string is a clause that says what is wrong. */
function decodeRecord(record: JsonObject): JsonObject | string {
  try {
    const stored = digString(record, "data", "release") ?? "";
    const bytes = Buffer.from(record.kind === "Secret" ? Buffer.from(stored, "base64").toString() : stored, "base64");
    const json =
      bytes[0] === 0x1f && bytes[1] === 0x8b ? gunzipSync(bytes, { maxOutputLength: LARGEST_RECORD }) : bytes;
    const body = parseJson(json.toString());
    return isObject(body) && typeof body.name === "string" ? body : "is damaged";
  } catch (error) {
    // The error's own message would quote the text.
    const isTooLarge = (error as NodeJS.ErrnoException).code === "ERR_BUFFER_TOO_LARGE";
    return isTooLarge ? `unpacks to more than ${LARGEST_RECORD >> 20} MiB` : "is damaged";
  }
}
