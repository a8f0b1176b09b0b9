import type { ComponentChildren } from "preact";
import { blockCount, blockParameters, type Stack, towerOf, windowsOf } from "../model/parts.ts";
import type { BlockEvent, ModelDescription } from "../api/types.ts";
import { upTo } from "../basics/arrays.ts";
import { alignment } from "../widgets/alignment.ts";
import { Meter } from "../widgets/controls/meter.tsx";
import { choice, useSelectedInView } from "../widgets/controls/selected_in_view.ts";
import { Followed, TokenText } from "../widgets/controls/token_text.tsx";
import { showBlock } from "../selection/actions.ts";
import { problems } from "../selection/resource.ts";
import { arriving } from "../selection/run.ts";
import { aimedAt } from "../selection/scene.ts";
import {
  predictingPosition,
  type Shown,
  shown,
  sourcePosition,
  stale,
} from "../selection/shown.ts";
import { formatCompact, formatCount, formatPercent, formatValue } from "../basics/numbers.ts";
import { RailLens } from "./rail_lens.tsx";
import { lens, reads, type Word } from "./rail_words.ts";
import { isBare, isUnread, taskOf, writes } from "../model/task.ts";
import { answerWords } from "../model/roles/answers.ts";

const TITLES = { encoder: "Encoder", decoder: "Decoder" };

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

const figure = ({ probability, logit }: Word, decimals: number) =>
  probability === null ? formatValue(logit!) : formatPercent(probability, decimals);

function Prediction({ word, final }: { word: Word; final: boolean }) {
  return (
    <>
      <span class="word" data-final={final}>
        <TokenText text={word.text} word />
      </span>
      {word.probability !== null && <Meter share={word.probability} />}
      <span class="share">{figure(word, 0)}</span>
    </>
  );
}

function describeArrival({ block, active_units, residual_norm }: BlockEvent): string {
  return `Block ${block}: ${formatCount(active_units)} units on, ` +
    `stream length ${formatCount(Math.round(residual_norm))}`;
}

function caption(model: ModelDescription, stack: Stack, onScreen: Shown | null): ComponentChildren {
  const { run } = onScreen ?? {};
  if (isBare(model)) return "One block alone, which predicts nothing";
  if (run === null) {
    return windowsOf(model).length > 1
      ? "Alike but for their windows and parameters"
      : "All alike, each with parameters of its own";
  }
  const { predicts, is_source } = towerOf(model, stack);
  if (predicts) {
    const unread = run && isUnread(model, run, predictingPosition.value);
    const verb = writes(model)
      ? "predict"
      : taskOf(model) === "masked_token"
      ? "put there"
      : "give";
    return unread
      ? (
        <>
          If it stopped here, and read the {answerWords(model).noun} at{" "}
          <Followed tokens={run.tokens} position={predictingPosition.value} />
        </>
      )
      : `The ${answerWords(model).noun} it would ${verb} if it stopped here`;
  }
  return run && (
    <>
      The other word that{" "}
      <Followed tokens={is_source ? run.source : run.tokens} position={sourcePosition.value} />{" "}
      reads most
    </>
  );
}

function Tower({ model, stack }: { model: ModelDescription; stack: Stack }) {
  const encoder = !towerOf(model, stack).predicts;
  const events = arriving.value?.blocks.filter((event) => event.stack === stack) ?? [];
  const onScreen = shown.value?.model === model ? shown.value : null;
  const [{ value: loaded }, { value: position }] = encoder
    ? [reads, sourcePosition]
    : [lens, predictingPosition];
  const words = onScreen?.run && loaded?.run.model === model.id ? loaded.words : null;
  const behind = stale.value || loaded?.run !== onScreen?.run || loaded?.position !== position;
  const expected = !!words || (!!onScreen?.run && !isBare(model) && !problems.value.length);
  const counted = (onScreen?.run === null || isBare(model)) && !arriving.value;

  const blocks = upTo(blockCount(model, stack)).reverse();
  const title = stack ? TITLES[stack] : "Blocks";
  const level = alignment.value?.model === model ? alignment.value : null;
  const lit = level?.lit ?? onScreen;
  const at = model.stacks.indexOf(towerOf(model, stack));

  return (
    <div
      class="tower"
      role="group"
      aria-label={stack ? title : undefined}
      data-level={!!level}
      style={{ "--blocks": blocks.length, "--top": level?.tops[at] }}
    >
      <header>
        <h2>{title}</h2>
        <p>{events.length ? describeArrival(events.at(-1)!) : caption(model, stack, onScreen)}</p>
      </header>
      <div class="blocks" data-behind={expected && behind}>
        {blocks.map((block) => {
          const [word, event] = [words?.[block], events.find((each) => each.block === block)];
          const selected = stack === lit?.stack && block === lit.block;
          const meaning = encoder ? " of its attention, on average over the heads" : "";
          return (
            <button
              key={block}
              type="button"
              class="block"
              data-stack={stack}
              data-block={block}
              data-arrived={event !== undefined}
              data-closed={level?.rows[at][block] === null}
              style={{ "--level": level?.rows[at][block] }}
              title={word &&
                `${JSON.stringify(word.text)} ${figure(word, 2)}${meaning}`}
              onPointerEnter={() => (aimedAt.value = { stack, block })}
              onPointerLeave={() => (aimedAt.value = null)}
              {...choice(selected, () => showBlock(stack, block))}
            >
              <span class="block-row">
                <code>{block}</code>
                <Slab open={selected} />
                {word && (
                  <Prediction word={word} final={!encoder && word.id === words!.at(-1)!.id} />
                )}
                {!word && (
                  <span class="detail">
                    {counted && formatCompact(blockParameters(model, stack))}
                    {event && `${formatCount(event.active_units)} units on`}
                  </span>
                )}
              </span>
            </button>
          );
        })}
      </div>
    </div>
  );
}

export function Rail() {
  const model = arriving.value?.model ?? shown.value?.model;
  const list = useSelectedInView(shown.value?.name, shown.value?.model, model);
  // As in one tower, the input enters at the bottom.
  const stacks = model?.stacks.map(({ name }) => name).reverse() ?? [];
  return (
    <section class="rail" aria-label="Blocks">
      <RailLens />
      <div class="towers" ref={list}>
        {model && stacks.map((stack) => <Tower key={stack} model={model} stack={stack} />)}
      </div>
    </section>
  );
}
