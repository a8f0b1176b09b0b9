import type { Signal } from "@preact/signals";
import { Toggle } from "../../../widgets/controls/toggle.tsx";
import { capitalised } from "../../../basics/visible.ts";

interface Props<T> {
  label: string;
  choices: readonly T[];
  chosen: Signal<T>;
}

export function Switch<T extends string>({ label, choices, chosen }: Props<T>) {
  return (
    <Toggle
      look="stage-switch"
      label={label}
      options={choices.map((choice) => [choice, capitalised(choice)])}
      value={chosen.value}
      onPick={(choice: T) => (chosen.value = choice)}
    />
  );
}
