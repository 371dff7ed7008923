// Matches SetDefaults_Container in k8s.io/kubernetes/pkg/apis/core/v1, which reads the image with ParseImageName in
// k8s.io/kubernetes/pkg/util/parsers.

import type { Json } from "../../../object/json.js";

const HOST_PART = "[a-zA-Z0-9](?:[a-zA-Z0-9-]*[a-zA-Z0-9])?";
const HOST = String.raw`(?:${HOST_PART}(?:\.${HOST_PART})*|\[[a-fA-F0-9:]+\])(?::\d+)?`;
const PATH_PART = "[a-z0-9]+(?:(?:[._]|__|-+)[a-z0-9]+)*";
const DIGEST = "sha256:[a-f0-9]{64}|sha384:[a-f0-9]{96}|sha512:[a-f0-9]{128}";
const LATEST = new RegExp(`^(?:(${HOST})/)?(${PATH_PART}(?:/${PATH_PART})*)(?::latest(?:@(?:${DIGEST}))?)?$`);
const IMAGE_ID = /^[a-f0-9]{64}$/;
const MAX_PATH = 255;

/** `Always` for a valid image reference that is tagged `latest`, or has neither tag nor digest. */
export function pullPolicyFor(image: Json | undefined): string {
  return typeof image === "string" && meansLatest(image) ? "Always" : "IfNotPresent";
}

function meansLatest(image: string): boolean {
  const match = IMAGE_ID.test(image) ? null : LATEST.exec(image);
  if (!match) return false;
  const [, first, rest = ""] = match;
  return repositoryPath(first, rest).length <= MAX_PATH;
}

function repositoryPath(first: string | undefined, rest: string): string {
  if (first === undefined) return `library/${rest}`;
  // The first part names a registry only if it could not be a user's name on the default one.
  const isHost = /[.:A-Z]|^localhost$/.test(first);
  return isHost ? rest : `${first}/${rest}`;
}
