import type { Signal } from "@preact/signals";

export function Slider(
  { label, value, max }: { label: string; value: Signal<number>; max: number },
) {
  return (
    <label class="slider">
      {label}
      <input
        type="range"
        min={0}
        max={max}
        step={0.01}
        value={value.value}
        style={{ "--share": value.value / max }}
        onInput={(event) => (value.value = event.currentTarget.valueAsNumber)}
      />
    </label>
  );
}
