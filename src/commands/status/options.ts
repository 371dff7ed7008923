import type { ConnectionOptions, LiveOptions } from "../../live/open.js";
import { KubedeltaError } from "../../object/errors.js";
import type { Repair, StatusReport } from "../../report/status-report.js";
import { checkWaitOptions, type WaitOptions } from "../wait/wait.js";

/** The flags of `kubedelta status`. */
export interface StatusOptions extends ConnectionOptions, LiveOptions {
  /** `KIND` or `KIND/NAME`, as kubectl names them. Without it, every kind. */
  readonly target?: string | undefined;
  /** Without it or `allNamespaces`: the context's, or all that a file holds. */
  readonly namespace?: string | undefined;
  readonly allNamespaces?: boolean | undefined;
  /** In RFC 3339. Without it, when the snapshot was taken, or else the present. */
  readonly now?: string | undefined;
  /** How long a disagreement may last before it is a finding. Five minutes by default. */
  readonly graceMs?: number | undefined;
  /** Also gives each object a verdict on its health. */
  readonly health?: boolean | undefined;
  /** The file whose `healthCheckExprs` apply to `health` and `wait`. By default kubedelta.yaml, if there is one. */
  readonly config?: string | undefined;
  /** Waits for the objects to be healthy before it checks them. */
  readonly wait?: WaitOptions | undefined;
  /** Ends the wait early. The objects are then checked as they are. */
  readonly signal?: AbortSignal | undefined;
  /** Writes to the cluster: overwrites the status fields that are provably wrong. */
  readonly repair?: RepairOptions | undefined;
}

export interface RepairOptions {
  /** Sees the report with the planned repairs. Nothing is written unless it gives true. */
  readonly confirm: (report: StatusReport & { readonly repairs: readonly Repair[] }) => boolean | Promise<boolean>;
  /** Where the previous statuses are saved first. By default, a new file in the working directory. */
  readonly backupFile?: string | undefined;
  /** How long to watch for the controller afterwards. One minute by default. */
  readonly timeoutMs?: number | undefined;
}

export function checkOptions({ now, namespace, allNamespaces, repair, wait, live, graceMs = 0 }: StatusOptions): void {
  if (namespace !== undefined && allNamespaces)
    throw new KubedeltaError("give --namespace or --all-namespaces, not both");
  if (repair && live !== undefined)
    throw new KubedeltaError("--repair writes to a cluster, so it does not work with --live");
  if (repair && now !== undefined)
    throw new KubedeltaError("--repair acts on the present, so it does not work with --now");
  if (wait && (live !== undefined || now !== undefined))
    throw new KubedeltaError("--wait follows a cluster as it changes, so it does not work with --live or --now");
  if (wait && repair) throw new KubedeltaError("give --wait or --repair, not both");
  checkWaitOptions(wait);
  if (!(graceMs >= 0)) throw new KubedeltaError("the grace must not be negative");
  if (now !== undefined) parseInstant(now, "--now");
}

export function parseInstant(text: string, what: string): number {
  const day = /^(\d{4}-\d\d-\d\d)[T ]\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d)$/i.exec(text)?.[1];
  // Date.parse takes 30 February for a day in March.
  const dayExists = day !== undefined && new Date(day).toJSON()?.startsWith(day);
  const instant = Date.parse(text);
  if (dayExists && !Number.isNaN(instant)) return instant;
  throw new KubedeltaError(
    `${what} must be a time with its zone, such as 2026-01-05T09:30:00Z, not ${JSON.stringify(text)}`,
  );
}
