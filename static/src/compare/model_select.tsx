import { models } from "../state/catalogue.ts";

interface Props {
  label: string;
  /** What is shown, where that is none of the presets. */
  other: string;
  value?: string;
  taken?: string[];
  onPick(id: string): void;
}

/** The presets, by family. */
export function ModelSelect({ label, other, value = "", taken = [], onPick }: Props) {
  const families = Map.groupBy(models.value, ({ family }) => family);
  return (
    <select
      class="model-select"
      aria-label={label}
      value={value}
      onChange={({ currentTarget }) => onPick(currentTarget.value)}
    >
      {!models.value.some(({ id }) => id === value) && <option value={value}>{other}</option>}
      {[...families].map(([family, members]) => (
        <optgroup key={family} label={family}>
          {members.map(({ id, name }) => (
            <option key={id} value={id} disabled={id !== value && taken.includes(id)}>
              {name}
            </option>
          ))}
        </optgroup>
      ))}
    </select>
  );
}
