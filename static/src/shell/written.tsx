/** The text so far, with what the model might have written in place of the followed token. */

import { computed } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { askRun, fetchTensor } from "../api/client.ts";
import type { RunSummary } from "../api/types.ts";
import { Icon } from "../widgets/controls/icon.tsx";
import { TokenText } from "../widgets/controls/token_text.tsx";
import { can, whyNot } from "../api/backend.ts";
import { Needs } from "../widgets/needs.tsx";
import { dropWritten, follow, rewrite } from "../selection/actions.ts";
import { openCache } from "../selection/kv_cache.ts";
import { originOf, spans, writtenCount } from "../selection/origins.ts";
import { resource } from "../selection/resource.ts";
import * as selection from "../selection/selection.ts";
import { predictingPosition, type Shown, shown, shownRun } from "../selection/shown.ts";
import { outdated, stepBack, stopped, writtenBy } from "../selection/writing.ts";
import { counted, formatPercent } from "../basics/numbers.ts";
import { outputPart } from "../model/parts.ts";
import { runningText } from "../model/running.ts";
import { lineText } from "../basics/visible.ts";
import { OtherWriter, writersInWords } from "./writer.tsx";

const CANDIDATES = 5;
/** The running text goes back this many tokens. */
const TAIL = 300;
/** With one decimal, most tokens outside the candidates would read 0.0%. */
const SMALL_CHANCE = new Intl.NumberFormat("en", { style: "percent", maximumSignificantDigits: 2 });

/** The followed token if it was written, and otherwise the first that was. */
const choice = computed(() => Math.max(predictingPosition.value, spans.value[2], 1));

const candidates = resource(async (abort) => {
  const [run, at] = [shownRun.value, choice.value];
  if (!run || at >= run.tokens.length) return null;
  // The model's own chances: at temperature 0 there would be nothing else to take.
  const options = { position: at - 1, count: CANDIDATES };
  const [top, { id }] = [await askRun(run, "top", options, abort), run.tokens[at]];
  const { name } = outputPart(shown.peek()!.model, "probabilities")!;
  const own = top.some((each) => each.id === id)
    ? null
    : await fetchTensor(run, name, { index: `${at - 1},${id}` }, abort);
  return { run, at, top, own };
});

function Candidates({ run }: { run: RunSummary }) {
  const loaded = candidates.value;
  if (!loaded) return <div class="candidates" />;
  const { at, top, own } = loaded;
  const current = loaded.run === run && at === choice.value;
  const taken = loaded.run.tokens[at];
  return (
    <div class="candidates" role="group" aria-label="Candidates" data-behind={!current}>
      <span class="instead">
        In place of “<TokenText text={taken.text} word />”
        {own && (
          <small title="Its own chance, at temperature 1">
            {SMALL_CHANCE.format(own.values[0])}
          </small>
        )}
      </span>
      {top.map(({ id, text, probability }, rank) => (
        <button
          key={rank}
          type="button"
          class="button small"
          data-id={id}
          aria-pressed={id === taken.id}
          disabled={!can("write")}
          title={whyNot("write") ??
            "Take this token, and drop what came after. Its chance is at temperature 1"}
          onClick={() => current && rewrite(at, [id])}
        >
          <TokenText text={text} /> <small>{formatPercent(probability)}</small>
        </button>
      ))}
    </div>
  );
}

function RunningText(
  { run, shown: { stack, tower, position } }: { run: RunSummary; shown: Shown },
) {
  const followed = tower.predicts;
  const box = useRef<HTMLParagraphElement>(null);
  useLayoutEffect(() => box.current!.scrollTo(0, box.current!.scrollHeight), [run]);
  const from = Math.max(0, run.tokens.length - TAIL);
  const words = run.tokens.slice(from).map((token, offset) => {
    const at = from + offset;
    return originOf(at) !== "added" && (
      <span
        key={at}
        data-origin={originOf(at)}
        data-followed={followed && at === position}
        data-first={!stack && at === spans.value[2] && originOf(at - 1) === "added"}
        onClick={() => follow(stack && "decoder", at)}
        onPointerEnter={() => followed && (selection.hovered.value = at)}
        onPointerLeave={() => (selection.hovered.value = null)}
      >
        {lineText(runningText(token, at))}
      </span>
    );
  });
  return <p class="running" ref={box} tabIndex={0}>{from > 0 && "… "}{words}</p>;
}

function status({ model }: Shown): string {
  if (stopped.value === "end") return "Stopped at the end token";
  if (stopped.value) {
    return `Stopped: the context is full at ${counted(model.sizes.position, "token")}`;
  }
  const edited = !outdated.value && writtenBy.value.some(({ edits }) => edits);
  return `${counted(writtenCount.value, "token")} written${edited ? " with these edits" : ""}`;
}

export function Written({ shown }: { shown: Shown }) {
  const { run } = shown;
  if (!run || !writtenCount.value) return null;
  return (
    <section class="written" aria-label="Written text">
      <RunningText run={run} shown={shown} />
      <div class="written-actions">
        <output data-stopped={stopped.value !== null} title={writersInWords(run)}>
          {status(shown)}
        </output>
        <button
          type="button"
          class="button small"
          title="Which rows the last token reused, and which it computed"
          onClick={() => openCache(shown)}
        >
          KV cache
        </button>
        <Needs ability="write">
          <button type="button" class="button small" onClick={stepBack}>
            <Icon name="left" /> Step back
          </button>
          <button type="button" class="button small" onClick={dropWritten}>Clear</button>
        </Needs>
      </div>
      <Candidates run={run} />
      <OtherWriter run={run} />
    </section>
  );
}
