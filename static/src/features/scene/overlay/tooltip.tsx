import { signed } from "../../../basics/numbers.ts";
import { hintsFor } from "../choose.ts";
import { formatExact } from "../drawing/figures.ts";
import { hit, pointer } from "../state.ts";
import { stageSize, subject } from "../subject.ts";

function Change({ value, before }: { value: number; before: number }) {
  if (value === before) {
    const { ofModels } = subject.value?.recording ?? {};
    return (
      <div class="tip-change">
        {ofModels ? "The same in the baseline" : "Unchanged by the edits"}
      </div>
    );
  }
  return (
    <div class="tip-change">
      <b>{signed(value - before, formatExact)}</b> from <span>{formatExact(before)}</span>
    </div>
  );
}

function Factors({ title, value, gradient }: { title: string; value: number; gradient?: number }) {
  return (
    <>
      <div class="tip-quantity">{title}</div>
      <div class="tip-change">
        Value <span>{formatExact(value)}</span>
        {gradient !== undefined && (
          <>
            , gradient <span>{formatExact(gradient)}</span>
          </>
        )}
      </div>
    </>
  );
}

/** Says what is under the pointer, on whichever side of it has more room. */
export function Tooltip() {
  const tip = hit.value?.tip;
  if (!tip || !pointer.value) return null;
  const [{ x, y }, { width, height }] = [pointer.value, stageSize.value!];
  const hints = hintsFor(hit.value!.choice ?? {});
  const side = (far: boolean) => far ? "calc(-100% - 12px)" : "14px";
  const translate = `${side(x > width * 0.55)} ${side(y > height / 2)}`;
  return (
    <div class="stage-tip" role="tooltip" style={{ left: `${x}px`, top: `${y}px`, translate }}>
      <div class="tip-title">{tip.title}</div>
      {tip.reading && (
        <>
          <div class="tip-value">{formatExact(tip.slope?.drawn ?? tip.reading.value)}</div>
          {tip.slope && <Factors {...tip.slope} value={tip.reading.value} />}
          {tip.reading.before !== undefined && (
            <Change value={tip.reading.value} before={tip.reading.before} />
          )}
          <code class="tip-index">{tip.reading.index}</code>
        </>
      )}
      {tip.note && <div class="tip-note">{tip.note}</div>}
      {hints.length > 0 && <div class="tip-hint">{hints.join(" · ")}</div>}
    </div>
  );
}
