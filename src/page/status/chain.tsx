import type { ChainLink } from "../../report/status-report.js";

const CAPTIONS = {
  autoscaler: "Autoscaler wants",
  spec: "Spec asks for",
  workload: "Workload has",
  status: "Status reports",
} as const;
const MAX_NAMES = 3;

/** The way from an autoscaler's wish to the status that reports it, as boxes with an arrow between each two. */
export function Chain({ links }: { readonly links: readonly ChainLink[] }) {
  return (
    <ol class="chain" aria-label="Scaling chain">
      {links.map(({ role, kind, names, replicas, ready, broken }, index) => (
        <li key={role}>
          {index > 0 && (
            <span class={broken ? "joint broken bad" : "joint plain"}>{broken && <span>✗ broken</span>}</span>
          )}
          <div class="node">
            <span class="muted">{CAPTIONS[role]}</span>
            <span>
              <b>{replicas ?? (role === "autoscaler" ? "?" : "unset")}</b>
              {ready !== undefined && ` (${ready} ready)`}
            </span>
            <span>{kind}</span>
            <span class="muted">
              {names.slice(0, MAX_NAMES).join(", ")}
              {names.length > MAX_NAMES && ` and ${names.length - MAX_NAMES} more`}
            </span>
          </div>
        </li>
      ))}
    </ol>
  );
}
