/** The experiment that the last two chapters share: a prompt, and a spoilt one. */

import { batch } from "@preact/signals";
import { fetchTensor, streamRun } from "../api/client.ts";
import type { RunSummary } from "../api/types.ts";
import { source, tool } from "../edits/state.ts";
import { FALLBACK_MODEL, modelId, wrapping } from "../state/run.ts";
import { shown } from "../state/shown.ts";
import { selectCell } from "../sweeps/cells.ts";
import { type Cell, mapOf, ranked, type SweepMap } from "../sweeps/map.ts";
import type { Pair } from "../sweeps/pairs.ts";
import { SweepProgress } from "../sweeps/setup.tsx";
import * as sweep from "../sweeps/state.ts";
import { formatLogit } from "../text/numbers.ts";
import { openExample } from "./examples.tsx";
import { ENGLISH, TINY } from "./prompts.ts";

const NAMES: Pair = {
  source: ENGLISH[0].prompt,
  prompt: ENGLISH[0].prompt.replace(", John", ", Mary"),
  word: " Mary",
  rival: " John",
};

const COPYING: Pair = {
  source: TINY[0].prompt,
  // Moved as well as changed, or the head that only fetches the byte would restore as much.
  prompt: "X7-KZ9Q QX7-KZ",
  word: "4",
  rival: "9",
};

export const pairFor = (model: string | null) => (model === FALLBACK_MODEL ? COPYING : NAMES);

export const logit = (value: number) => <b>{formatLogit(value)}</b>;

/** The true prompt's run and the spoilt one's, and by how much any run prefers word to rival. */
export async function measured(model: string, abort: AbortSignal) {
  const pair = pairFor(model);
  const run = (prompt: string) => streamRun({ model, prompt }, () => {}, abort);
  const [clean, spoilt] = await Promise.all([run(pair.source), run(pair.prompt)]);
  const tokens = [...clean.tokens, ...spoilt.tokens];
  const [word, rival] = [pair.word, pair.rival].map((text) =>
    tokens.find((token) => token.text === text)
  );
  if (!word || !rival) return null;
  async function lead(run: RunSummary) {
    const { values } = await fetchTensor(run, "logits", { index: "-1" }, abort);
    return values[word!.id] - values[rival!.id];
  }
  return { clean, spoilt, lead };
}

/** The head that restores most, once the experiment's own sweep has run. */
export function finding(): { swept: sweep.Swept; map: SweepMap; best: Cell } | null {
  const swept = sweep.swept.value;
  if (swept?.recipe.kind !== "patch_heads" || swept.recipe.edits) return null;
  const [{ prompt, source, toward, against }, own] = [
    swept.recipe.pairs[0],
    pairFor(modelId.value),
  ];
  const same = prompt === own.prompt && source?.prompt === own.source && toward === own.word &&
    against === own.rival;
  if (!same) return null;
  const map = mapOf(swept, 0);
  return { swept, map, best: ranked(map).reduce((a, b) => (b.change > a.change ? b : a)) };
}

/** Whether the spoilt prompt is on screen, and in no chat template. */
export const isSetUp = () =>
  shown.value?.recipe.prompt === pairFor(modelId.value).prompt && !wrapping.value.chat;

async function run(): Promise<void> {
  const pair = pairFor(modelId.value);
  batch(() => {
    openExample({ prompt: pair.prompt, part: "attn.pattern" });
    [source.value, sweep.word.value, sweep.rival.value] = [pair.source, pair.word, pair.rival];
    sweep.morePairs.value = [];
    [tool.value, sweep.kind.value] = ["sweep", "patch_heads"];
  });
  const found = await sweep.start() && finding();
  if (found) selectCell(found.swept.recipe, found.best.block, found.best.column);
}

export function RunExperiment() {
  const running = sweep.progress.value !== null;
  return (
    <>
      {running && <SweepProgress blocks={shown.value!.model.spec.blocks} />}
      <button type="button" class="button" onClick={running ? sweep.cancel : run}>
        {running ? "Cancel" : "Try every head"}
      </button>
    </>
  );
}
