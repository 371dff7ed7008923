import { isApplyOf } from "../apiserver/merge/owners.js";
import { clientSideManagers } from "../apply/server-side.js";
import type { DiffSettings } from "../diff/entries.js";
import type { Entry } from "../diff/entry.js";
import type { Subject } from "../diff/live-state.js";
import { type Answer, withAnswer } from "../diff/server-answer.js";
import type { ClusterSource } from "../live/cluster/cluster-source.js";
import { RequestFailure } from "../live/cluster/request-failure.js";
import { messageOf } from "../object/errors.js";
import { CRD_KIND, groupOf, sameKind } from "../object/identity.js";
import { digString } from "../object/json.js";
import { refusalText, sendApply } from "./send-apply.js";

/** Asks the real server about each apply, and puts its answer in the place of the model's. */
export async function dryRunAll(
  entries: Map<Subject, Entry>,
  cluster: ClusterSource,
  settings: DiffSettings,
): Promise<void> {
  const changedCrds = new Set(
    [...entries].flatMap(([{ ref }, { resource }]) =>
      sameKind(ref, CRD_KIND) && resource.action !== "unchanged" ? ref.name : [],
    ),
  );
  await Promise.all(
    [...entries].map(async ([subject, entry]) => {
      const { comparison } = entry;
      if (!comparison) return;
      const { type, applier, owners, prediction } = comparison;
      const { request = { manifest: comparison.manifest, owners, strict: settings.validate !== false } } = prediction;
      const taken = owners.filter((owner) => !isApplyOf(owner, applier.manager) && !request.owners.includes(owner));
      let answer: Answer;
      if (changedCrds.has(`${type.plural}.${groupOf(type.apiVersion)}`))
        answer = { unasked: "its CRD would change first" };
      else if (applier.mode === "client-side" && !prediction.sent && !prediction.object)
        answer = { unasked: "the client fails before it sends anything" };
      else if (applier.mode === "server-side" && applier.migrates && clientSideManagers(owners).length > 0) {
        answer = { unasked: "the move from client-side apply takes several writes, which a dry run cannot show" };
      } else if (applier.mode === "server-side" && taken.length > 0) {
        const managers = [...new Set(taken.map(({ manager }) => manager))].join(" and ");
        answer = { unasked: `its tool first takes over the fields of ${managers}, which a dry run cannot show` };
      } else {
        const { manifest, strict } = request;
        const sent = sendApply(cluster, subject.ref, { ...comparison, manifest }, { dryRun: true, strict });
        answer = await sent.then(
          (object) => ({ object }),
          (error) => answerOf(error, comparison.sensitive),
        );
      }
      entries.set(subject, withAnswer(subject, entry, answer, settings));
    }),
  );
}

function answerOf(error: unknown, sensitive: boolean): Answer {
  if (!(error instanceof RequestFailure) || !error.status) return { unasked: messageOf(error) };
  const message = digString(error.status, "message") ?? error.message;
  if (error.code === 404) return { unasked: "its namespace or kind does not exist yet" };
  if (error.code === 403 && /\bUser ".*" cannot /.test(message))
    return { unasked: "a dry run needs the permission to write it" };
  if (error.code === 409 && /has been modified/.test(message)) return { unasked: "it changed while it was compared" };
  if (error.code === 429 || (error.code ?? 0) > 500) return { unasked: error.message };
  return { refusal: refusalText(error, sensitive) };
}
