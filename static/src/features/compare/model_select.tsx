import { Icon } from "../../widgets/controls/icon.tsx";
import { Menu } from "../../widgets/controls/menu.tsx";
import { models } from "../../selection/catalogue.ts";

interface Props {
  label: string;
  /** What is shown, where that is none of the presets. */
  other: string;
  value?: string;
  taken?: string[];
  onPick(id: string): void;
}

const byFamily = (listed = models.value) => [...Map.groupBy(listed, ({ family }) => family)];

/** For a pick that is an action: a select would take each arrow key for one. */
export function ModelMenu({ label, taken = [], onPick }: Omit<Props, "other" | "value">) {
  const offered = byFamily(models.value.filter(({ id }) => !taken.includes(id)));
  return (
    <Menu
      name="model-menu"
      look="button"
      face={
        <>
          {label}
          <Icon name="down" />
        </>
      }
    >
      {offered.map(([family, members]) => (
        <div key={family} role="group" aria-label={family}>
          <h3>{family}</h3>
          {members.map(({ id, name }) => (
            <button
              key={id}
              type="button"
              class="choice"
              onClick={() => onPick(id)}
            >
              {name}
            </button>
          ))}
        </div>
      ))}
    </Menu>
  );
}

/** The presets, by family. */
export function ModelSelect({ label, other, value = "", taken = [], onPick }: Props) {
  return (
    <select
      class="model-select"
      aria-label={label}
      value={value}
      onChange={({ currentTarget }) => onPick(currentTarget.value)}
    >
      {!models.value.some(({ id }) => id === value) && <option value={value}>{other}</option>}
      {byFamily().map(([family, members]) => (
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
