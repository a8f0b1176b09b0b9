import { signal } from "@preact/signals";
import { findPart, partsAt, withRole } from "../../../model/parts.ts";
import { BlockRange, Options } from "../../../widgets/pickers.tsx";
import type { Live } from "../../../selection/inspector.ts";
import { formatShape } from "../../../basics/numbers.ts";
import { capitalised } from "../../../basics/visible.ts";
import { type Edit, FROM_RUN, type Kind, KINDS, REROUTING } from "../../../selection/edits/edit.ts";
import { Field, Hint, ToolForm } from "../../../widgets/fields.tsx";
import { SecondPrompt } from "../../../widgets/second_prompt.tsx";
import { add, source } from "../../../selection/edits/state.ts";
import { isBare } from "../../../model/task.ts";

const draft = signal({ kind: "zero" as Kind, part: "", index: "", value: "1" });
const change = (some: Partial<typeof draft.value>) => (draft.value = { ...draft.value, ...some });

const CHOICES = KINDS.filter((kind) => !["steer", ...FROM_RUN, ...REROUTING].includes(kind))
  .map((kind): [Kind, string] => [kind, capitalised(kind)]);

export function AnySlice({ shown }: { shown: Live }) {
  const { model, stack, block, run } = shown;
  const { index, value } = draft.value;
  const choices = CHOICES.filter(([kind]) => kind !== "patch" || !isBare(model));
  const kind = choices.find(([own]) => own === draft.value.kind)?.[0] ?? "zero";
  const parts = partsAt(model, stack, block);
  const part = findPart(model, stack, block, draft.value.part) ?? withRole(shown, "mix") ??
    parts[0];
  const numeric = kind !== "zero" && kind !== "patch";
  const edit: Edit = {
    kind,
    name: part.name,
    index: index.replaceAll(" ", ""),
    ...numeric && { value: Number(value) },
    ...kind === "patch" && { source: source.value },
  };
  // The engine refuses a slice that picks nothing, unless written tokens would fall in it.
  const waits = !part.on_source && !index.includes(".") &&
    edit.index.split(",").some((item, at) =>
      ["token", "key"].includes(part.axes[at]) && /^\d+:/.test(item) &&
      parseInt(item) >= run.tokens.length
    );
  return (
    <ToolForm
      title="Edit any slice"
      lesson="Any intermediate, with an index as in NumPy. Leave the index empty for the whole."
      submit={() => add([edit])}
    >
      <Options label="Kind" options={choices} value={kind} onPick={(kind) => change({ kind })} />
      <BlockRange shown={shown} />
      <Field label="Name">
        <select
          aria-label="Name"
          value={part.short}
          onChange={(event) => change({ part: event.currentTarget.value })}
        >
          {parts.map(({ name, short }) => <option key={name} value={short}>{name}</option>)}
        </select>
      </Field>
      <Field label="Index">
        <input
          class="index"
          pattern="[\d\-:,. ]*"
          title="Integers and slices, such as -1, 0:4"
          placeholder={part.axes.map((_, at) => (at ? ":" : "-1")).join(", ")}
          autocomplete="off"
          value={index}
          onInput={(event) => change({ index: event.currentTarget.value })}
        />
      </Field>
      <Hint>
        {part.axes.join(", ")}: {formatShape(run.tensors[part.name])}
        {waits && ". No token is there yet, so it changes nothing until the text is longer."}
      </Hint>
      {numeric && (
        <Field label={kind === "scale" ? "By" : "Value"}>
          <input
            type="number"
            step="any"
            required
            defaultValue={value}
            onInput={(event) => change({ value: event.currentTarget.value })}
          />
        </Field>
      )}
      {kind === "patch" && <SecondPrompt shown={shown} />}
      <button type="submit" class="button primary">Make this edit</button>
    </ToolForm>
  );
}
