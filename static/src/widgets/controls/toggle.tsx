export interface ToggleProps<T> {
  label: string;
  options: [value: T, name: string][];
  value: T;
  onPick(value: T): void;
  look?: "segments" | "options" | "stage-switch";
}

/** One of a few choices, side by side. */
export function Toggle<T>({ label, options, value, onPick, look = "segments" }: ToggleProps<T>) {
  return (
    <div class={look} role="group" aria-label={label}>
      {options.map(([option, name]) => (
        <button
          key={name}
          type="button"
          aria-pressed={option === value}
          onClick={() => onPick(option)}
        >
          {name}
        </button>
      ))}
    </div>
  );
}
