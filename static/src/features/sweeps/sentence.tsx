/** A sweep, as one sentence with four choices in it. */

import { batch } from "@preact/signals";
import { partsAt } from "../../model/parts.ts";
import { answerWords } from "../../model/roles/answers.ts";
import { chancesOf, writes } from "../../model/task.ts";
import { patched } from "../../selection/edits/edit.ts";
import { receiverWords } from "../../selection/edits/words.ts";
import type { Live } from "../../selection/inspector.ts";
import * as choices from "../../selection/sweeps/choices.ts";
import { swept, VERBS } from "./words.ts";

type Option<T> = [value: T, words: string];

interface Props<T> {
  label: string;
  options: Option<T>[];
  /** A link can hold one that is not on offer. */
  chosen: Option<T>;
  pick(value: T): void;
}

/** It is as wide as its words, which a browser's own list is not. */
function Choice<T extends string>({ label, options, chosen, pick }: Props<T>) {
  const offered = options.find(([value]) => value === chosen[0]);
  return (
    <span class="blank">
      <span aria-hidden="true">{(offered ?? chosen)[1]}</span>
      <select
        aria-label={label}
        value={chosen[0]}
        onChange={({ currentTarget }) => pick(currentTarget.value as T)}
      >
        {(offered ? options : [...options, chosen]).map(([value, words]) => (
          <option key={value} value={value}>{words}</option>
        ))}
      </select>
    </span>
  );
}

const WINDOWS = [3, 5, 10];
const windowWords = (count: number) => count > 1 ? `in ${count} blocks at once` : "block by block";

/** The logits, and what the selected head and its block's MLP read. */
function ends(shown: Live): string[] {
  const { model, stack, block, head, pattern } = shown;
  const read = partsAt(model, stack, block)
    .filter(({ role, sublayer }) =>
      sublayer === pattern.sublayer && ["query", "key", "value"].includes(role)
    )
    .map((part) => {
      const shared = model.sizes.head / model.sizes[choices.axisOf(part)];
      return `${part.name} :,${Math.floor(head / shared)}`;
    });
  const mlp = patched({ kind: "mlp", model, stack, block }, {}).map(({ name }) => name);
  return ["logits", ...read, ...mlp];
}

export function Sentence({ shown }: { shown: Live }) {
  const { model, run } = shown;
  const { values, blocksAtOnce, to, measure } = choices;
  const [short, parts] = [choices.shortOf(model, choices.kind.value), swept(model)];
  const own = parts.find(({ part }) => part.short === short);
  const pathWords = (to: string) => `only into ${receiverWords(model, to, run)}`;
  const reaches: Option<string>[] = [
    ...[1, ...WINDOWS.filter((count) => count < shown.blocks)]
      .map((count): Option<string> => [`${count}`, windowWords(count)]),
    ...own?.sends ? ends(shown).map((end): Option<string> => [end, pathWords(end)]) : [],
  ];
  const measures: Option<typeof measure.value>[] = [["answer", `a ${answerWords(model).noun}`]];
  if (writes(model)) measures.push(["loss", "the loss"]);
  if (chancesOf(model) === "softmax") measures.push(["kl", "the KL divergence"]);

  function pickPart(short: string) {
    const { part, sends } = parts.find(({ part }) => part.short === short)!;
    const hasNoMean = values.value === "mean" && part.axes[0] !== "token";
    batch(() => {
      choices.choose(model, short, hasNoMean ? "zero" : values.value);
      if (!sends) to.value = "";
    });
  }

  function pickReach(reach: string) {
    batch(() => [blocksAtOnce.value, to.value] = Number(reach) ? [Number(reach), ""] : [1, reach]);
  }

  return (
    <p class="sweep-sentence">
      <Choice
        label="Edit"
        options={choices.VALUES.filter((each) => each !== "mean" || own?.part.axes[0] === "token")
          .map((each) => [each, VERBS[each].does])}
        chosen={[values.value, VERBS[values.value].does]}
        pick={(values) => choices.choose(model, short, values)}
      />{" "}
      <Choice
        label="Part"
        options={parts.map(({ part, each }) => [part.short, each])}
        chosen={[short, short]}
        pick={pickPart}
      />{" "}
      <Choice
        label="Reach"
        options={reaches}
        chosen={to.value
          ? [to.value, pathWords(to.value)]
          : [`${blocksAtOnce.value}`, windowWords(blocksAtOnce.value)]}
        pick={pickReach}
      />{" "}
      and measure{" "}
      <Choice
        label="Measure"
        options={measures}
        chosen={[measure.value, measure.value]}
        pick={(own) => (measure.value = own)}
      />
    </p>
  );
}
