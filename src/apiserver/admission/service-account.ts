// Matches the ServiceAccount plugin: Admit and mountServiceAccountToken in
// k8s.io/kubernetes/plugin/pkg/admission/serviceaccount.

import type { Draft } from "../kinds/draft.js";
import type { Field } from "../kinds/field.js";
import { containersOf } from "../kinds/pod-spec.js";
import { inNamespaceOf, listOrNoteUnknown, named, type Plugin } from "./plugin.js";

const TOKEN_PATH = "/var/run/secrets/kubernetes.io/serviceaccount";
const AUTOMOUNT = "automountServiceAccountToken";

export const serviceAccount: Plugin = {
  needs: (pod, live) => (live ? [] : [inNamespaceOf(pod, "ServiceAccount")]),
  admit(draft) {
    if (draft.live || draft.at("metadata", "annotations", "kubernetes.io/config.mirror").exists) return;
    const spec = draft.at("spec");
    const field = spec.at("serviceAccountName");
    const name = field.text || "default";
    const need = inNamespaceOf(draft.at(), "ServiceAccount");
    const accounts = listOrNoteUnknown(draft, need, field, "may bring a token volume and image pull secrets");
    if (!accounts) return;
    const account = named(accounts, name);
    if (!account) {
      draft.note("unknown", field, `needs ServiceAccount ${name}, without which most servers refuse the Pod`);
      return;
    }

    if (field.isEmpty) {
      draft.fill(field, name, "is set to the namespace's default account");
      draft.set(spec.at("serviceAccount"), name);
    }
    const secrets = account.at("imagePullSecrets").value;
    if (secrets && spec.at("imagePullSecrets").isEmpty) {
      draft.fill(spec.at("imagePullSecrets"), secrets, `comes from ServiceAccount ${name}`);
    }
    const automount = spec.at(AUTOMOUNT).value ?? account.at(AUTOMOUNT).value;
    if (automount !== false) noteTokenVolume(draft, spec);
  },
};

function noteTokenVolume(draft: Draft, spec: Field): void {
  const lacking = containersOf(spec)
    .map((container) => container.at("volumeMounts"))
    .filter((mounts) => !mounts.children.some((mount) => mount.at("mountPath").text === TOKEN_PATH));
  for (const mounts of lacking) draft.note("unknown", mounts, "gains a mount of the account's token volume");

  const volumes = spec.at("volumes");
  const hasVolume = volumes.children.some((volume) => volume.at("name").text.startsWith("kube-api-access-"));
  if (lacking.length > 0 && !hasVolume) {
    draft.note("unknown", volumes, "gains a token volume, whose name the server draws at random");
  }
}
