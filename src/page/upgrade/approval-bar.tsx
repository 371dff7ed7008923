import { useContext, useRef, useState } from "preact/hooks";
import { countOf, groupDigits } from "../../render/text/style.js";
import type { UpgradeReport } from "../../report/upgrade-report.js";
import { DEFAULT_APPROVALS } from "../../upgrade/policy/approvals.js";
import { approvalsText } from "./approvals-file.js";
import { Approving } from "./approving.js";

const REVOKE_AFTER_MS = 60_000;

export function ApprovalBar({ report }: { readonly report: UpgradeReport }) {
  const { marks, mark } = useContext(Approving);
  const [typed, setTyped] = useState("");
  const input = useRef<HTMLInputElement>(null);
  const open = report.crds.flatMap(({ findings }) => findings).filter((one) => one.verdict !== "safe" && !one.approval);
  const marked = open.filter(({ fingerprint }) => marks.has(fingerprint));
  const ticked = marked.filter(({ fingerprint }) => marks.get(fingerprint)?.reason === undefined);
  if (open.length === 0) return null;
  if (marked.length === 0)
    return <p class="approve muted">Tick the findings that you accept, to download an approvals file.</p>;

  const reason = typed.trim();
  const giveReason = (): boolean => {
    if (ticked.length === 0) return true;
    if (!input.current?.reportValidity()) return false;
    mark(ticked, { reason });
    setTyped("");
    return true;
  };
  // The marks of this render do not hold the reason that `giveReason` has just set.
  const reasonFor = (fingerprint: string): string | undefined => {
    const found = marks.get(fingerprint);
    return found && (found.reason ?? reason);
  };
  const download = (): void => {
    if (!giveReason()) return;
    save(approvalsText(report, reasonFor));
  };
  const breaking = marked.filter(({ verdict }) => verdict === "breaking").length;
  return (
    <div class="approve">
      <span role="status">
        <b>{groupDigits(marked.length)}</b> of {countOf(open.length, "finding")} ticked
        {breaking > 0 && <b class="ink bad"> ({groupDigits(breaking)} breaking)</b>}
      </span>
      <input
        ref={input}
        type="text"
        aria-label="Reason"
        placeholder={
          ticked.length > 0 ? `Why ${countOf(ticked.length, "finding")} can be accepted` : "Each has its reason"
        }
        disabled={ticked.length === 0}
        required
        pattern=".*\S.*"
        value={typed}
        onInput={({ currentTarget }) => setTyped(currentTarget.value)}
        onKeyDown={({ key, isComposing }) => key === "Enter" && !isComposing && giveReason()}
      />
      <button type="button" class="button" disabled={ticked.length === 0} onClick={giveReason}>
        Set reason
      </button>
      <button type="button" class="button primary" onClick={download}>
        Download approvals
      </button>
      <small class="muted">
        {DEFAULT_APPROVALS} keeps the approvals in this report. If your file also has some for other CRDs, merge the
        two.
      </small>
    </div>
  );
}

function save(text: string): void {
  const href = URL.createObjectURL(new Blob([text], { type: "application/yaml" }));
  Object.assign(document.createElement("a"), { href, download: DEFAULT_APPROVALS }).click();
  setTimeout(() => URL.revokeObjectURL(href), REVOKE_AFTER_MS);
}
