import picocolors from "picocolors";

export type Colors = ReturnType<typeof picocolors.createColors>;

export interface RenderOptions {
  /** Whether to use terminal colours. Off by default. */
  readonly color?: boolean | undefined;
  /** The number of columns to lay the text out for. Nothing is cut to fit. */
  readonly width?: number | undefined;
}

export interface Style {
  readonly colors: Colors;
  readonly width: number;
}

export function styleOf({ color = false, width = 120 }: RenderOptions): Style {
  return { colors: picocolors.createColors(color), width };
}

/** `1 object`, `2,000 objects`. */
export function countOf(count: number, noun: string): string {
  return `${groupDigits(count)} ${noun}${count === 1 ? "" : "s"}`;
}

export function groupDigits(count: number): string {
  return String(count).replace(/\B(?=(?:\d{3})+$)/g, ",");
}

/** `2 h ago`, or undefined where a time is unreadable. */
export function ageOf(time: string, now: string): string | undefined {
  const minutes = (Date.parse(now) - Date.parse(time)) / 60_000;
  if (Number.isNaN(minutes)) return undefined;
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${Math.floor(minutes)} min ago`;
  if (minutes < 48 * 60) return `${Math.floor(minutes / 60)} h ago`;
  return `${countOf(Math.floor(minutes / (24 * 60)), "day")} ago`;
}
