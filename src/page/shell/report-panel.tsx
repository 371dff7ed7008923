import type { ComponentChildren } from "preact";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { groupDigits } from "../../render/text/style.js";
import { NoticeBox } from "../parts/notice.js";
import type { Tab } from "../tabs.js";
import { ApprovalBar } from "../upgrade/approval-bar.js";
import { Approving, useApprovals } from "../upgrade/approving.js";
import type { Item, View } from "../view.js";
import { filtered, isFiltering, NO_FILTER } from "./filter.js";
import { FoldAll, useFolds } from "./folds.js";
import { everyItem, withLinked } from "./groups.js";
import { pointsAt, TabId, type Target } from "./links.js";
import { PathFilter } from "./path-filter.js";
import { SectionList } from "./section.js";
import { Summary } from "./summary.js";
import { Toolbar } from "./toolbar.js";

interface PanelProps {
  readonly tab: Tab;
  readonly hidden: boolean;
  readonly target: Target | undefined;
  /** Shown below the summary. */
  readonly children?: ComponentChildren;
}

/** One report. It is drawn when first shown, and then stays, with its filters and folds, while another is. */
export function ReportPanel(props: PanelProps) {
  const wasShown = useRef(false);
  wasShown.current ||= !props.hidden;
  return (
    <div class="panel" id={`panel-${props.tab.id}`} hidden={props.hidden}>
      <TabId.Provider value={props.tab.id}>{wasShown.current && <Contents {...props} />}</TabId.Provider>
    </div>
  );
}

function Contents({ tab, target, hidden, children }: PanelProps) {
  const [filter, setFilter] = useState(NO_FILTER);
  const [showErased, setShowErased] = useState(false);
  const folds = useFolds();
  const approvals = useApprovals(tab.report);
  const [isByOwner, setByOwner] = useState(false);
  const view = useArranged(tab.view(showErased), isByOwner);
  const linked = useMemo(() => target && findItem(everyItem(view.sections), target), [view, target]);
  const sections = useMemo(
    () => view.sections.map((section) => ({ section, shown: withLinked(filtered(section.items, filter), linked) })),
    [view, filter, linked],
  );
  const cards = sections.flatMap(({ shown }) => shown);

  useLayoutEffect(() => {
    if (!linked || !target) return;
    if (!findItem(cards, target)) setFilter(NO_FILTER);
    folds.setFolded(linked.id, false);
  }, [target]);

  const titles = sections.filter(({ shown }) => shown.length > 0).map(({ section }) => section.title);
  const isEmpty = view.sections.every(({ items }) => items.length === 0);
  return (
    <Approving.Provider value={approvals}>
      <Summary view={view} titles={titles} state={filter.state} setState={(state) => setFilter({ ...filter, state })} />
      {target?.id && !linked && (
        <NoticeBox tone="unknown" title="The link names something that is not in this report" lines={[target.id]} />
      )}
      {children}
      {view.overview}
      {!isEmpty && (
        <Toolbar view={view} filter={filter} setFilter={setFilter}>
          {view.byOwner && (
            <label>
              <input type="checkbox" checked={isByOwner} onChange={() => setByOwner(!isByOwner)} /> By owner
            </label>
          )}
          {Boolean(view.erased) && (
            <label>
              <input type="checkbox" checked={showErased} onChange={() => setShowErased(!showErased)} /> Erased and
              ignored ({groupDigits(view.erased ?? 0)})
            </label>
          )}
          <FoldAll cards={cards} folds={folds} />
        </Toolbar>
      )}
      <PathFilter.Provider value={filter.path}>
        {sections.map(({ section, shown }) => (
          <SectionList
            key={section.title}
            {...{ section, shown, folds }}
            linkedId={linked?.id}
            filtering={isFiltering(filter)}
            arrival={hidden ? undefined : target}
          />
        ))}
      </PathFilter.Provider>
      <p class="empty" role="status">
        {!isEmpty && titles.length === 0 && "Nothing matches the filters."}
      </p>
      {!isEmpty && (
        <p class="keys muted">
          <kbd>/</kbd> search <kbd>j</kbd> next <kbd>k</kbd> previous <kbd>Enter</kbd> fold <kbd>f</kbd> fold all
          {tab.report.command === "upgrade" && [" ", <kbd key="x">x</kbd>, " tick"]}
        </p>
      )}
      {tab.report.command === "upgrade" && <ApprovalBar report={tab.report} />}
    </Approving.Provider>
  );
}

function useArranged(view: View, isByOwner: boolean): View {
  return useMemo(() => (isByOwner && view.byOwner ? { ...view, sections: view.byOwner } : view), [view, isByOwner]);
}

function findItem(items: readonly Item[], target: Target): Item | undefined {
  return items.find(({ id, aliases = [] }) => pointsAt(target, id) || aliases.some((alias) => pointsAt(target, alias)));
}
