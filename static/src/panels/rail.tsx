import { fetchLens } from "../api/client.ts";
import type { BlockEvent, Candidate } from "../api/types.ts";
import { Meter } from "../controls/meter.tsx";
import { choice, useSelectedInView } from "../controls/selected_in_view.ts";
import { TokenText } from "../controls/token_text.tsx";
import { current } from "../scene/subject.ts";
import { painted } from "../state/rendering.ts";
import { problems, resource } from "../state/resource.ts";
import { arriving } from "../state/run.ts";
import * as selection from "../state/selection.ts";
import { shown, shownPosition, shownRun, stale } from "../state/shown.ts";
import { until } from "../state/waiting.ts";
import { formatCompact, formatCount, formatPercent } from "../text/numbers.ts";

/** It reads the whole unembedding on every core, so the threads are drawn first. */
const lens = resource(async (abort) => {
  const [run, position] = [shownRun.value, shownPosition.value];
  if (!run) return null;
  await until(() => current.value || problems.value.length > 0, abort);
  await painted();
  return { run, position, words: await fetchLens(run, position, abort) };
});

const SLAB = "M1 5 23 1l8 6v3.5l-22 4-8-6zM1 5l8 6 22-4M9 11v3.5";

function Slab({ open }: { open: boolean }) {
  return (
    <svg class="slab" viewBox="0 0 32 36" aria-hidden="true">
      {(open ? [20, 10, 0] : [10]).map((y) => (
        <path key={y} d={SLAB} transform={`translate(0 ${y})`} />
      ))}
    </svg>
  );
}

function Prediction({ word, final }: { word: Candidate; final: boolean }) {
  return (
    <>
      <span class="word" data-final={final}>
        <TokenText text={word.text} word />
      </span>
      <Meter share={word.probability} />
      <span class="share">{formatPercent(word.probability, 0)}</span>
    </>
  );
}

function describeArrival({ block, active_units, residual_norm }: BlockEvent): string {
  return `Block ${block}: ${formatCount(active_units)} units on, ` +
    `stream length ${formatCount(Math.round(residual_norm))}`;
}

export function Rail() {
  const events = arriving.value?.blocks;
  const model = arriving.value?.model ?? shown.value?.model;
  const onScreen = shown.value?.model === model ? shown.value : null;
  const words = onScreen?.run && lens.value?.run.model === model?.id ? lens.value?.words : null;
  const behind = stale.value || lens.value?.run !== onScreen?.run ||
    lens.value?.position !== onScreen?.position;
  const expected = !!words || (!!onScreen?.run && !problems.value.length);
  const blueprint = onScreen?.run === null && !events;
  const list = useSelectedInView(onScreen?.block, model);
  const blocks = Array.from({ length: model?.spec.blocks ?? 0 }, (_, block) => block).reverse();

  return (
    <section class="rail" aria-label="Blocks">
      <header>
        <h2>Blocks</h2>
        <p>
          {events
            ? describeArrival(events.at(-1)!)
            : blueprint
            ? "All alike, each with parameters of its own"
            : "The word it would predict if it stopped here"}
        </p>
      </header>
      <div class="blocks" ref={list} data-behind={expected && behind}>
        {blocks.map((block) => {
          const word = words?.[block];
          const selected = block === onScreen?.block;
          return (
            <button
              key={block}
              type="button"
              class="block"
              data-block={block}
              data-arrived={block < (events?.length ?? 0)}
              title={word && `${JSON.stringify(word.text)} ${formatPercent(word.probability, 2)}`}
              {...choice(selected, () => (selection.block.value = block))}
            >
              <span class="block-row">
                <code>{block}</code>
                <Slab open={selected} />
                {word && <Prediction word={word} final={word.id === words.at(-1)!.id} />}
                {!word && (
                  <span class="detail">
                    {blueprint && formatCompact(model!.counts.block_parameters)}
                    {events?.[block] && `${formatCount(events[block].active_units)} units on`}
                  </span>
                )}
              </span>
            </button>
          );
        })}
      </div>
    </section>
  );
}
