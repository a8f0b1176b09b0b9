/** What the sizes in bytes are counted for. */

import { useSignal } from "@preact/signals";
import { formatCount } from "../../basics/numbers.ts";
import {
  batchSize,
  contextLength,
  MOST_TEXTS,
  MOST_TOKENS,
  NUMBER_TYPES,
  numberType,
} from "../../selection/compare.ts";
import { Needs } from "../../widgets/needs.tsx";
import { sizeIn } from "./sizes.ts";

interface Props {
  label: string;
  value: number | null;
  most: number;
  /** What an empty field stands for. */
  placeholder: string;
  set(value: number | null): void;
}

/** It is taken on Enter, or on leaving it. */
function Whole({ label, value, most, placeholder, set }: Props) {
  const typed = useSignal<string | null>(null);
  function take({ currentTarget: field }: { currentTarget: HTMLInputElement }) {
    const size = sizeIn(field.value);
    const fits = !field.value.trim() || size !== null && size >= 1 && size <= most;
    if (fits) {
      typed.value = null;
      return set(size);
    }
    field.setCustomValidity(`Give a whole number from 1 to ${formatCount(most)}, such as 8192.`);
    field.reportValidity();
  }
  return (
    <label>
      {label}
      <input
        type="text"
        inputMode="numeric"
        autocomplete="off"
        value={typed.value ?? (value === null ? "" : formatCount(value))}
        placeholder={placeholder}
        onInput={({ currentTarget: field }) => {
          field.setCustomValidity("");
          typed.value = field.value;
        }}
        onChange={take}
      />
    </label>
  );
}

export function Counting() {
  return (
    <div class="counting" role="group" aria-label="Count bytes for">
      <Needs ability="design">
        <select
          class="model-select"
          aria-label="Number type"
          value={numberType.value}
          onChange={({ currentTarget }) =>
            numberType.value = NUMBER_TYPES[currentTarget.selectedIndex]}
        >
          {NUMBER_TYPES.map((type) => <option key={type}>{type}</option>)}
        </select>
        <Whole
          label="Context"
          value={contextLength.value}
          most={MOST_TOKENS}
          placeholder="its own"
          set={(length) => (contextLength.value = length)}
        />
        <Whole
          label="Batch"
          value={batchSize.value}
          most={MOST_TEXTS}
          placeholder="1"
          set={(size) => (batchSize.value = size ?? 1)}
        />
      </Needs>
    </div>
  );
}
