import { createHmac, randomBytes, scryptSync } from "node:crypto";
import { KubedeltaError } from "../../object/errors.js";
import type { Json } from "../../object/json.js";
import { canonicalJson } from "../../object/json-text.js";
import { SNAPSHOT_KEY_VARIABLE } from "../../object/live-source.js";
import type { KeyParameters } from "./snapshot-format.js";

/** The user's key, bound to one snapshot by its salt, so that no two snapshots share a digest. */
export interface SnapshotKey {
  readonly parameters: KeyParameters;
  digest(...parts: readonly Json[]): Buffer;
}

const SHORTEST_KEY = 16;
const SALT_BYTES = 16;
const DIGEST_BYTES = 16;
/** The header lets anyone test a guess at the key, so each guess is made to cost. These are part of format 2. */
const SCRYPT = { N: 16_384, r: 8, p: 1 };
const DERIVED_BYTES = 32;

/** The key for a new snapshot, if the user has one. @throws KubedeltaError when it is too short. */
export function newSnapshotKey(given: string | undefined): SnapshotKey | undefined {
  const secret = secretFrom(given);
  return secret === undefined ? undefined : derive(secret, randomBytes(SALT_BYTES).toString("base64"));
}

/** The key of a saved snapshot, if the user has one. @throws KubedeltaError when it is too short, or another key. */
export function savedSnapshotKey(
  given: string | undefined,
  parameters: KeyParameters,
  file: string,
): SnapshotKey | undefined {
  const secret = secretFrom(given);
  if (secret === undefined) return undefined;
  const key = derive(secret, parameters.salt);
  if (key.parameters.check !== parameters.check)
    throw new KubedeltaError(`${originOf(given)} is not the key that ${file} was taken with`);
  return key;
}

function originOf(given: string | undefined): string {
  return given === undefined ? SNAPSHOT_KEY_VARIABLE : "snapshotKey";
}

function secretFrom(given: string | undefined): string | undefined {
  // A secret store may keep the newline that ended a generator's output.
  const secret = (given ?? process.env[SNAPSHOT_KEY_VARIABLE])?.trim();
  if (secret === undefined || secret.length >= SHORTEST_KEY) return secret;
  const fault = secret === "" ? "is blank" : `has fewer than ${SHORTEST_KEY} characters`;
  throw new KubedeltaError(
    `${originOf(given)} ${fault}: give a key such as the output of openssl rand -hex 32, or leave it unset`,
  );
}

function derive(secret: string, salt: string): SnapshotKey {
  const derived = scryptSync(secret, salt, DERIVED_BYTES, SCRYPT);
  const digest = (...parts: readonly Json[]): Buffer =>
    createHmac("sha256", derived).update(canonicalJson(parts)).digest().subarray(0, DIGEST_BYTES);
  return { parameters: { salt, check: digest("key").toString("base64") }, digest };
}
