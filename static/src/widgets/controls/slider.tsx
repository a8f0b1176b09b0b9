import type { Signal } from "@preact/signals";

export function Slider(
  { label, value, min = 0, max }: {
    label: string;
    value: Signal<number>;
    min?: number;
    max: number;
  },
) {
  return (
    <label class="slider">
      {label}
      <input
        type="range"
        min={min}
        max={max}
        step={0.01}
        value={value.value}
        style={{ "--share": (value.value - min) / (max - min) }}
        onInput={(event) => (value.value = event.currentTarget.valueAsNumber)}
      />
    </label>
  );
}
