import { batch } from "@preact/signals";
import type { PartDescription } from "../../api/types.ts";
import { towerOf } from "../../model/parts.ts";
import { typePrompt } from "../../selection/actions.ts";
import { summaryOf } from "../../selection/catalogue.ts";
import { FALLBACK_MODEL, modelId, targetText } from "../../selection/run.ts";
import * as selection from "../../selection/selection.ts";
import { shown } from "../../selection/shown.ts";
import { partOf } from "./chapter.tsx";
import {
  CHAT,
  ENGLISH,
  type Example,
  gaps,
  QUESTIONS,
  READINGS,
  TASKS,
  TINY,
  VERDICTS,
} from "./prompts.ts";
import { hasLabels, writes } from "../../model/task.ts";

function openExample(
  { prompt, pair, role, chat, heads }: Omit<Example, "title" | "shows">,
): void {
  const model = modelId.value!;
  // The last stream is the block's output. Of the other roles, the first part is meant.
  const pick = (parts: PartDescription[]) => parts.findLast((part) => part.role === "stream");
  batch(() => {
    typePrompt(prompt);
    selection.model.value = model;
    selection.part.value = role && shown.value
      ? partOf({ role, pick }, {
        model: shown.value.model,
        stack: towerOf(shown.value.model).name,
        block: 0,
      })
      : null;
    selection.target.value = null;
    selection.pair.value = pair ?? null;
    selection.tower.value = "decoder";
    selection.chat.value = !chat && summaryOf(model)?.chat ? false : null;
    selection.bos.value = null;
    selection.positions.value = true;
    selection.edits.value = [];
    [selection.block.value, selection.head.value] = heads?.[model] ?? [null, null];
  });
}

function examples(): Example[] {
  const model = shown.value?.model;
  if (model && !writes(model)) {
    const own = model.mask_token
      ? gaps(model.mask_token.trim())
      : hasLabels(model)
      ? VERDICTS
      : READINGS;
    return own.filter(({ pair }) => !pair || model.takes_pair);
  }
  const english = summaryOf(modelId.value)?.chat ? [CHAT, ...ENGLISH] : ENGLISH;
  const tasks = modelId.value?.includes("flan-t5") ? QUESTIONS : TASKS;
  const trained = targetText.value === null ? english : tasks;
  return modelId.value === FALLBACK_MODEL ? TINY : trained;
}

export function Examples() {
  return (
    <>
      {examples().map((example) => (
        <button
          key={example.title}
          type="button"
          class="choice"
          onClick={() => openExample(example)}
        >
          <b>{example.title}</b> <q>{[example.prompt, example.pair].join(" ").trim()}</q>{" "}
          <small>{example.shows}</small>
        </button>
      ))}
    </>
  );
}
