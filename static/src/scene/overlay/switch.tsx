import type { Signal } from "@preact/signals";
import { capitalised } from "../../text/visible.ts";

interface Props<T> {
  label: string;
  choices: readonly T[];
  chosen: Signal<T>;
}

export function Switch<T extends string>({ label, choices, chosen }: Props<T>) {
  return (
    <div class="stage-switch" role="group" aria-label={label}>
      {choices.map((choice) => (
        <button
          key={choice}
          type="button"
          aria-pressed={choice === chosen.value}
          onClick={() => chosen.value = choice}
        >
          {capitalised(choice)}
        </button>
      ))}
    </div>
  );
}
