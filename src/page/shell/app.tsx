import { useEffect, useErrorBoundary, useMemo, useState } from "preact/hooks";
import type { PageData } from "../../render/formats/html/page-data.js";
import { inert } from "../../render/text/inert.js";
import { FirstSeen } from "../parts/lasted.js";
import { NoticeBox } from "../parts/notice.js";
import { tabsOf } from "../tabs.js";
import { instantText } from "../view.js";
import { HealingPanel } from "./healing.js";
import { useShortcuts } from "./keyboard.js";
import { useLinkTarget } from "./links.js";
import { connectionText } from "./out-of-date.js";
import { useRefreshed } from "./refresh.js";
import { ReportPanel } from "./report-panel.js";
import { TabList, ThemeButton } from "./top-bar.js";

export function App(data: PageData) {
  const [failure, retry] = useErrorBoundary();
  const { review, lost } = useRefreshed(data);
  useEffect(() => {
    if (failure) retry();
  }, [review]);
  const isCutOff = lost !== undefined;
  const tabs = useMemo(() => tabsOf(review.reports, isCutOff), [review, isCutOff]);
  const target = useLinkTarget();
  const [chosen, choose] = useState(target?.tab);
  useEffect(() => target && choose(target.tab), [target]);
  useShortcuts();

  const current = tabs.find(({ id }) => id === chosen) ?? tabs[0];
  const heading = current && !failure ? `${current.view(false).verdict} · kubedelta ${current.label}` : "kubedelta";
  useEffect(() => {
    document.title = inert(heading);
  }, [heading]);

  return (
    <FirstSeen.Provider value={review.firstSeen}>
      <header class="top">
        <span class="brand">kubedelta</span>
        {tabs.length > 1 && !failure ? (
          <TabList tabs={tabs} current={current} choose={choose} />
        ) : (
          <span class="muted grow">{current?.label}</span>
        )}
        {current && "generatedAt" in current.report && (
          <span class="muted made">{instantText(current.report.generatedAt)}</span>
        )}
        {data.refreshFrom !== undefined && (
          <span class="muted">{connectionText(isCutOff, Boolean(review.stale?.length))}</span>
        )}
        <ThemeButton />
      </header>
      <div class="alerts" role="alert">
        <NoticeBox tone="bad" title={lost?.title ?? ""} lines={lost?.lines ?? []} />
        <NoticeBox tone="warn" title="This may be out of date" lines={review.stale ?? []} />
        <NoticeBox tone="bad" title="This report cannot be drawn" lines={failure ? [String(failure)] : []} />
      </div>
      <main>
        {tabs.length === 0 && <p class="empty">There is no report yet, so nothing has been checked.</p>}
        {!failure &&
          tabs.map((tab) => (
            <ReportPanel
              key={tab.id}
              tab={tab}
              hidden={tab !== current}
              target={target?.tab === tab.id ? target : undefined}
            >
              {review.healing && tab.report.command === "diff" && <HealingPanel {...review.healing} />}
            </ReportPanel>
          ))}
      </main>
    </FirstSeen.Provider>
  );
}
