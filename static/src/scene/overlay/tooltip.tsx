import { hit, pointer } from "../state.ts";
import { stageSize } from "../subject.ts";

/** The fewest digits that give back the same float32. */
function exactly(value: number): string {
  const forms = Array.from({ length: 9 }, (_, digits) => Number(value.toPrecision(digits + 1)));
  const shortest = forms.find((form) => Math.fround(form) === Math.fround(value)) ?? value;
  return `${shortest}`.replace(/^-/, "−");
}

/** Says what is under the pointer, on whichever side of it has more room. */
export function Tooltip() {
  const tip = hit.value?.tip;
  if (!tip || !pointer.value) return null;
  const [{ x, y }, { width, height }] = [pointer.value, stageSize.value!];
  const side = (far: boolean) => far ? "calc(-100% - 12px)" : "14px";
  const translate = `${side(x > width * 0.55)} ${side(y > height / 2)}`;
  return (
    <div class="stage-tip" role="tooltip" style={{ left: `${x}px`, top: `${y}px`, translate }}>
      <div class="tip-title">{tip.title}</div>
      {tip.reading && (
        <>
          <div class="tip-value">{exactly(tip.reading.value)}</div>
          <code class="tip-index">{tip.reading.index}</code>
        </>
      )}
      {tip.note && <div class="tip-note">{tip.note}</div>}
    </div>
  );
}
