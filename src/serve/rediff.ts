import { admissionNeeds } from "../apiserver/admission/index.js";
import type { SourceOptions } from "../commands/diff.js";
import { completeEntries } from "../commands/diff-source.js";
import { loadRulesForDiff } from "../commands/load-rules.js";
import { namedTool } from "../commands/survey.js";
import { type Deployment, detectDeployments } from "../diff/deployment.js";
import { diffSubjects } from "../diff/entries.js";
import type { Entry } from "../diff/entry.js";
import { needKey, type Subject } from "../diff/live-state.js";
import type { Findings } from "../diff/report.js";
import { isFoundation } from "../diff/select.js";
import { groupBy } from "../object/collections.js";
import { CRD_KIND, inNamespace, kindKey, objectKey, sameKind } from "../object/identity.js";
import { digObject, digString, type JsonObject, jsonEqual } from "../object/json.js";
import type { LiveSource } from "../object/live-source.js";
import { crdDefines } from "../schema/from-crd.js";

/** Comparisons hold Secret values, and most of the memory. */
function withoutComparisons(entries: ReadonlyMap<Subject, Entry>): Map<Subject, Entry> {
  return new Map([...entries].map(([subject, { comparison: _, ...entry }]) => [subject, entry]));
}

/** The findings of one input, which can follow the edit of an object without comparing the others again. */
export class Rediff {
  private readonly subjects: Subject[];
  private readonly positions: Map<string, number[]>;
  private readonly entries: Map<Subject, Entry>;
  private readonly deployments: Map<Subject, Deployment>;
  /** What an apply leaves for the objects after it to stand on. */
  private readonly foundations: Subject[];
  findings: Findings;

  constructor(
    findings: Findings,
    private readonly source: LiveSource,
    private readonly options: SourceOptions,
    /** The keys of the objects that were read for more than their own entry. */
    private readonly consulted: ReadonlySet<string>,
  ) {
    const subjects = [...findings.state.subjects];
    const listed = new Set([...findings.state.lists.keys()].map((key) => key.slice(0, key.indexOf("/"))));
    this.subjects = subjects;
    this.positions = groupBy(subjects.keys(), (index) => objectKey((subjects[index] as Subject).ref));
    this.entries = withoutComparisons(findings.entries);
    this.deployments = new Map(findings.deployments.bySubject);
    this.foundations = subjects.filter(({ ref }) => isFoundation(ref) || listed.has(kindKey(ref)));
    this.findings = {
      ...findings,
      state: { ...findings.state, subjects },
      entries: this.entries,
      deployments: { ...findings.deployments, bySubject: this.deployments },
    };
  }

  /** False, with nothing changed, when the edit of one of these objects may touch another's entry. */
  async follow(keys: Iterable<string>): Promise<boolean> {
    const edits: { position: number; before: Subject; after: Subject }[] = [];
    for (const key of keys) {
      const [position = -1, repeat] = this.positions.get(key) ?? [];
      const before = this.subjects[position];
      if (!before || repeat !== undefined || this.consulted.has(key) || this.foundations.includes(before)) return false;
      if (before.kind.resource.state !== "found") return false;
      const [live] = await this.source.get(before.kind.resource.value, [before.ref]);
      if (!live || !this.standsAlone(before, { ...before, live })) return false;
      edits.push({ position, before, after: { ...before, live } });
    }
    const edited = edits.map(({ after }) => after);
    const kinds = [...groupBy(edited, ({ kind }) => kind).values()].map(([{ ref }]) => ref);
    const needed = this.foundations.filter(
      ({ ref, manifest }) => !sameKind(ref, CRD_KIND) || kinds.some((kind) => crdDefines(manifest.object, kind)),
    );
    const bySubject = new Map(
      [...needed.map((subject) => ({ before: subject, after: subject })), ...edits].flatMap(({ before, after }) => {
        const deployment = this.deployments.get(before);
        return deployment ? [[after, deployment] as const] : [];
      }),
    );
    const order = (subject: Subject): number => this.positions.get(objectKey(subject.ref))?.[0] ?? 0;
    const state = { ...this.findings.state, subjects: [...needed, ...edited].sort((a, b) => order(a) - order(b)) };
    const rules = await loadRulesForDiff(state);
    const entries = diffSubjects({ ...state, rules }, { ...this.findings.deployments, bySubject }, this.options);
    for (const subject of needed) if (sameKind(subject.ref, CRD_KIND)) entries.delete(subject);
    const warnings = await completeEntries(entries, this.source);
    const kept = withoutComparisons(entries);
    for (const { position, before, after } of edits) {
      const [entry, deployment] = [kept.get(after), bySubject.get(after)];
      this.subjects[position] = after;
      if (this.entries.delete(before) && entry) this.entries.set(after, entry);
      if (this.deployments.delete(before) && deployment) this.deployments.set(after, deployment);
    }
    this.findings = { ...this.findings, warnings: [...new Set([...this.findings.warnings, ...warnings])] };
    return true;
  }

  /** Whether the object still exists, has the same deployer and marks, and needs no list that was not read. */
  private standsAlone(before: Subject, after: Subject): boolean {
    if (before.live.state !== "found" || after.live.state !== "found") return false;
    const [old, now] = [before.live.value, after.live.value];
    const deployer = (subject: Subject): string =>
      JSON.stringify(detectDeployments([subject], this.options, namedTool(this.options)).get(subject));
    return (
      digString(old, "metadata", "uid") === digString(now, "metadata", "uid") &&
      deployer(before) === deployer(after) &&
      (this.findings.deployments.rollouts.size === 0 || jsonEqual(marksOf(old), marksOf(now))) &&
      admissionNeeds(inNamespace(after.manifest.object, after.ref.namespace), now).every((need) =>
        this.findings.state.lists.has(needKey(need)),
      )
    );
  }
}

/** Tools find their objects by labels and annotations. The revision moves with each edit of a pod template. */
function marksOf(object: JsonObject): JsonObject {
  const { "deployment.kubernetes.io/revision": _, ...annotations } = digObject(object, "metadata", "annotations") ?? {};
  return { annotations, labels: digObject(object, "metadata", "labels") ?? {} };
}
