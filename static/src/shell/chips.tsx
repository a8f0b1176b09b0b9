/** The token rows: one for the prompt, or one each for an encoder-decoder's source and target. */

import { signal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { seenKeys } from "../model/parts.ts";
import type { RunSummary, Token } from "../api/types.ts";
import { greatest, indexOfLargest } from "../basics/arrays.ts";
import { headColour } from "../basics/colour.ts";
import { capitalised } from "../basics/visible.ts";
import { Followed } from "../widgets/controls/token_text.tsx";
import { follow } from "../selection/actions.ts";
import { originOf, sourceOriginOf } from "../selection/origins.ts";
import * as selection from "../selection/selection.ts";
import { headWeights, type Shown, sourcePosition } from "../selection/shown.ts";
import type { Tint } from "../selection/tint.ts";
import { Pair, Target } from "./prompt.tsx";
import { PromptHints, Unwritten } from "./prompt_hints.tsx";
import { type Sequence, Strip } from "./strip.tsx";
import { crossRows, held, lookedFrom, looking, ownRows, tint } from "./tints.ts";
import { clickOn, hiddenAt, toggleMask } from "../selection/masking.ts";
import { isGap, typeOf } from "../model/task.ts";

const UNTINTED = new Float32Array();
const ALL = [0, Infinity];

/** The source token under the pointer, while the decoder is shown. */
const hoveredSource = signal<number | null>(null);
/** The tinted chip under the pointer. */
const pointedAt = signal<{ at: number; isSource: boolean } | null>(null);

interface Row extends Omit<Sequence, "tokens" | "origin" | "pick"> {
  head: number;
  title: ComponentChildren;
  caption: ComponentChildren;
}

const weightIn = (weights: Float32Array, at: number) => `weight ${weights[at].toFixed(3)}`;

function most(tokens: Token[], weights: Float32Array, word = "on") {
  const at = indexOfLargest(weights);
  return (
    <>
      {weights[at].toFixed(3)} {word} <Followed tokens={tokens} position={at} />
    </>
  );
}

/** The followed sequence, tinted by its own attention unless cross-attention is selected. */
function followedRow(shown: Shown): Row {
  const { tokens, position, head, mask, cross, toSource } = shown;
  const own = !cross;
  const followed = headWeights(shown);
  const { from, weights } = looking((own ? ownRows : crossRows).value, position, followed);
  const row: Row = {
    head,
    position,
    followed: true,
    weights: own ? weights : UNTINTED,
    seen: own ? seenKeys(mask, from, tokens.length) : [0, from + 1],
    hover: (at) => (selection.hovered.value = at),
    onHold: (from, to) => (held.value = [tokens, from, to]),
    title: (
      <>
        {from === position ? "Following" : "From"} <Followed tokens={tokens} position={from} />
      </>
    ),
    caption: own && from === position ? `Tint: attention, head ${head}` : most(shown.keys, weights),
  };
  if (toSource && crossRows.value && hoveredSource.value !== null) {
    const column = lookedFrom(crossRows.value, hoveredSource.value);
    const title = (
      <>
        To <Followed tokens={shown.run!.source} position={hoveredSource.value} />
      </>
    );
    const caption = most(tokens, column, "from");
    return { ...row, head: toSource.head, weights: column, seen: ALL, title, caption };
  }
  const [start] = seenKeys(mask, position, tokens.length);
  const weightOn = (at: number) =>
    mask && at > position
      ? "masked: it comes later"
      : at < start
      ? `masked: outside the window of ${mask!.window}`
      : weightIn(followed, at);
  return own ? { ...row, weightOn } : row;
}

function sourceRow({ toSource, position }: Shown): Row {
  const { head, weights } = toSource!;
  return {
    head,
    position: sourcePosition.value,
    followed: false,
    weights: looking(crossRows.value, position, weights).weights,
    seen: ALL,
    weightOn: (at) => weightIn(weights, at),
    hover: (at) => (hoveredSource.value = at),
    title: "Source",
    caption: `Cross-attention, head ${head}`,
  };
}

function unreadTarget({ tokens }: RunSummary): Row {
  return {
    head: 0,
    position: tokens.length - 1,
    followed: false,
    weights: UNTINTED,
    seen: ALL,
    hover() {},
    title: "Target",
    caption: "The encoder cannot see it",
  };
}

/** A row in a tint's colours, under its legend. */
function tinted(row: Row, tokens: Token[], isSource: boolean, tint: Tint): Row {
  const { values, sourceValues = [], words } = tint;
  const own = isSource ? sourceValues : values;
  const full = tint.full ?? greatest([values, sourceValues].map(greatest));
  const pointed = pointedAt.value?.isSource === isSource ? pointedAt.value.at : tokens.length;
  // Of two tinted rows, the upper one names the tint.
  const title = !tint.sourceValues?.length || isSource ? tint.title : "In the target";
  return {
    ...row,
    // A chip shows its weight's root, and a tint's colour is to be in proportion.
    weights: Float32Array.from(own, (value) => Math.min((value / full) ** 2 || 0, 1)),
    hue: (at) => own[at] < 0 ? "var(--negative)" : "var(--positive)",
    seen: ALL,
    weightOn: (at) => words(at, isSource),
    hover(at) {
      pointedAt.value = at === null ? null : { at, isSource };
      row.hover(at);
    },
    title: pointed < tokens.length ? <Followed tokens={tokens} position={pointed} /> : title,
    caption: pointed < tokens.length ? capitalised(words(pointed, isSource)) : tint.caption,
  };
}

export function Chips({ shown, run }: { shown: Shown; run: RunSummary }) {
  const { model, stack, tower } = shown;
  const ready = (shown.cross ? crossRows : ownRows).value !== null;

  const marks = (at: number) => ({
    isGap: isGap(run, at),
    hidden: hiddenAt(shown, at),
    type: typeOf(model, run, at),
    startsSecond: at === run.pair_typed?.[0],
    click: clickOn(shown, at),
  });

  function draw(plain: Row, label: string, isSource = false) {
    const tokens = isSource ? run.source : run.tokens;
    const isTinted = !!(isSource ? tint.value?.sourceValues : tint.value);
    const { head, title, caption, ...row } = isTinted
      ? tinted(plain, tokens, isSource, tint.value!)
      : plain;
    return (
      <div
        class="sequence"
        data-followed={row.followed}
        data-tinted={isTinted}
        style={{ "--head": headColour(head, model.sizes.head) }}
      >
        <div class="row-label">
          <h2>{title}</h2>
          <p class="most">{caption}</p>
        </div>
        <div class="beside">
          <Strip
            {...row}
            label={label}
            tokens={tokens}
            origin={isSource ? sourceOriginOf : originOf}
            marks={stack ? undefined : marks}
            pick={(at) =>
              clickOn(shown, at)
                ? toggleMask(at)
                : follow(stack && (isSource ? "encoder" : "decoder"), at)}
          />
          {!isSource && <Unwritten shown={shown} />}
          {!isSource && <Target />}
        </div>
      </div>
    );
  }

  const followed = followedRow(shown);
  return (
    <section class="token-row live" aria-label="Running text" data-ready={ready} data-stack={stack}>
      <Pair />
      {stack && draw(tower.is_source ? followed : sourceRow(shown), "Source tokens", true)}
      {draw(tower.is_source ? unreadTarget(run) : followed, stack ? "Target tokens" : "Tokens")}
      <PromptHints shown={shown} />
    </section>
  );
}
