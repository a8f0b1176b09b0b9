interface Props<T> {
  label: string;
  options: [value: T, name: string][];
  value: T;
  onPick(value: T): void;
}

/** One of a few choices, side by side. */
export function Toggle<T>({ label, options, value, onPick }: Props<T>) {
  return (
    <div class="segments" role="group" aria-label={label}>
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
