import { TONE_SIGNS } from "../states.js";
import type { Tab } from "../tabs.js";

interface TabListProps {
  readonly tabs: readonly Tab[];
  readonly current: Tab | undefined;
  readonly choose: (id: string) => void;
}

export function TabList({ tabs, current, choose }: TabListProps) {
  const step = ({ key }: KeyboardEvent, from: number): void => {
    const by = { ArrowLeft: -1, ArrowRight: 1 }[key];
    const next = by && tabs.at((from + by) % tabs.length);
    if (!next) return;
    choose(next.id);
    document.getElementById(`tab-${next.id}`)?.focus();
  };
  return (
    <div class="tabs grow" role="tablist" aria-label="Reports">
      {tabs.map((tab, index) => {
        const { tone, verdict } = tab.view(false);
        return (
          <button
            key={tab.id}
            id={`tab-${tab.id}`}
            type="button"
            role="tab"
            title={verdict}
            aria-selected={tab === current}
            aria-controls={`panel-${tab.id}`}
            tabIndex={tab === current ? 0 : -1}
            onClick={() => choose(tab.id)}
            onKeyDown={(event) => step(event, index)}
          >
            <b class={`ink ${tone}`}>{TONE_SIGNS[tone]}</b> {tab.label}
          </button>
        );
      })}
    </div>
  );
}

export function ThemeButton() {
  const toggle = (): void => {
    const { style } = document.documentElement;
    const isDark = style.colorScheme
      ? style.colorScheme === "dark"
      : matchMedia("(prefers-color-scheme: dark)").matches;
    style.colorScheme = isDark ? "light" : "dark";
  };
  return (
    <button type="button" class="quiet" aria-label="Switch between light and dark" onClick={toggle}>
      ◐
    </button>
  );
}
