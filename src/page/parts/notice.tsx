import { TONE_SIGNS } from "../states.js";
import type { Notice } from "../view.js";
import { useAdvice } from "./advice.js";
import { Command } from "./command.js";
import { Capped } from "./folding.js";

export function NoticeBox({ tone, title, lines, command }: Notice) {
  const advise = useAdvice();
  if (lines.length === 0) return null;
  return (
    <div class={`notice ${tone}`}>
      <b class="ink">
        {TONE_SIGNS[tone]} {title}
      </b>
      <Capped items={lines} first={4}>
        {(line) => <p>{advise(line)}</p>}
      </Capped>
      {command && <Command text={command} />}
    </div>
  );
}
