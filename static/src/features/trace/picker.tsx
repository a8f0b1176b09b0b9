/** Any cell, by name and index. */

import { useSignal } from "@preact/signals";
import { blockCount, blockName, predicts, shortName } from "../../model/parts.ts";
import { Section } from "../../widgets/section.tsx";
import type { Live, PanelProps } from "../../selection/inspector.ts";
import { within } from "../../selection/choose.ts";
import { perform } from "../../selection/resource.ts";
import { type Cell, describe, locate } from "../../model/cells.ts";
import { selectedPoint, traceLargest } from "../../selection/trace/starts.ts";
import { startTrace } from "../../selection/trace/state.ts";
import { answerWords } from "../../model/roles/answers.ts";

function IndexField({ axis, value, count }: { axis: string; value: number; count: number }) {
  return (
    <label class="field">
      {axis === "vocabulary" ? "token id" : axis.replace("_", " ")}
      <input
        type="number"
        name={axis}
        required
        min={0}
        max={count - 1}
        defaultValue={within(value, count)}
      />
    </label>
  );
}

function Form({ shown, opensOn }: { shown: Live; opensOn: Cell }) {
  const { model, run, block } = shown;
  const chosen = useSignal(opensOn.name);
  const { part, axes, shape } = describe(model, run, chosen.value)!;
  const parts = model.parts.filter((own) =>
    own.block === null || own.block === within(block, blockCount(model, own.stack))
  );
  const weights = new Set(parts.flatMap((own) => own.weights.map(({ name }) => name)));
  const at: Record<string, number> = {
    vocabulary: run.top[0]?.id,
    label: run.top[0]?.id,
    ...selectedPoint(shown, part),
    ...locate(model, run, opensOn),
  };

  function submit(event: SubmitEvent) {
    event.preventDefault();
    const fields = new FormData(event.currentTarget as HTMLFormElement);
    const field = (name: string) => Number(fields.get(name));
    const name = chosen.value;
    const moved = `${blockName(part.stack, field("block"))}.${shortName(name)}`;
    startTrace(part.block === null ? name : moved, axes.map(field));
  }

  const blockless = (name: string) => name.replace(/blocks\.\d+\./, "");
  const option = (name: string) => (
    <option key={name} value={name} selected={blockless(name) === blockless(chosen.value)}>
      {blockless(name)}
    </option>
  );
  return (
    <form onSubmit={submit}>
      <label class="field wide">
        name
        <select onChange={(event) => (chosen.value = event.currentTarget.value)}>
          <optgroup label="Intermediates">{parts.map(({ name }) => option(name))}</optgroup>
          <optgroup label="Weights">{[...weights].map(option)}</optgroup>
        </select>
      </label>
      {part.block !== null && (
        <IndexField
          key="block"
          axis="block"
          value={part.block}
          count={blockCount(model, part.stack)}
        />
      )}
      {axes.map((axis, place) =>
        axis !== "one" && (
          <IndexField key={axis} axis={axis} value={at[axis] ?? 0} count={shape[place]} />
        )
      )}
      <button type="submit" class="button small">Trace it</button>
    </form>
  );
}

export function Picker({ shown, part, cell }: PanelProps & { cell?: Cell }) {
  const { best, noun } = answerWords(shown.model);
  const opensOn = cell ?? { name: part.name, index: [] };
  const fromTheTop = () => perform(() => traceLargest(shown, shown.model.parts.at(-1)!));
  return (
    <Section
      name="cell-picker"
      title={cell ? "Pick another number" : "Pick a number"}
      lesson="Click a cell in the drawing, or a value under About. Or name one:"
    >
      <Form key={JSON.stringify(opensOn)} {...{ shown, opensOn }} />
      <button type="button" class="button small" onClick={fromTheTop}>
        Start from {predicts(shown.model) ? `the ${best} ${noun}` : "the largest output"}
      </button>
    </Section>
  );
}
