import { computed, signal } from "@preact/signals";
import { useEffect } from "preact/hooks";
import { fetchTensor } from "../api/client.ts";
import type { RunSummary } from "../api/types.ts";
import { headColour } from "../colour.ts";
import { Followed, TokenText } from "../controls/token_text.tsx";
import { originOf } from "../state/origins.ts";
import { resource } from "../state/resource.ts";
import * as selection from "../state/selection.ts";
import { headWeights, type Shown, shown, shownBlock, shownRun } from "../state/shown.ts";
import { useChipWindow } from "./chip_window.ts";
import { Overview } from "./overview.tsx";

const ORIGINS = {
  typed: "",
  added: ", added to what you typed",
  written: ", written after what you typed",
};

const shownHead = computed(() => shown.value?.head ?? 0);
const held = signal<[RunSummary, number, number] | null>(null);

/** Where each chip in the strip looks, fetched ahead so that hovering asks for nothing. */
const rows = resource((abort) => {
  const [block, head, [run, from, to]] = [shownBlock.value, shownHead.value, held.value ?? []];
  if (!run || run !== shownRun.value) return null;
  const index = `${head},${from}:${to},:${to}`;
  return fetchTensor(run, `blocks.${block}.attn.pattern`, { index }, abort)
    .then(({ values }) => ({ run, block, head, from: from!, to: to!, values }));
});

/** The token whose weights tint the chips: the hovered one, or else the followed one. */
function looking(shown: Shown) {
  const [loaded, at] = [rows.value, selection.hovered.value];
  const ready = loaded?.run === shown.run && loaded.block === shown.block &&
    loaded.head === shown.head;
  if (!ready || at === null || at < loaded.from || at >= loaded.to) {
    return { ready, from: shown.position, weights: headWeights(shown) };
  }
  const row = at - loaded.from;
  return {
    ready,
    from: at,
    weights: loaded.values.subarray(row * loaded.to, (row + 1) * loaded.to),
  };
}

function Label({ shown, from, weights }: { shown: Shown; from: number; weights: Float32Array }) {
  const { tokens } = shown.run!;
  const hovering = from !== shown.position;
  const most = weights.indexOf(Math.max(...weights));
  return (
    <div class="row-label">
      <h2>
        {hovering ? "From" : "Following"} <Followed tokens={tokens} position={from} />
      </h2>
      {hovering
        ? (
          <p class="most">
            {weights[most].toFixed(3)} on <Followed tokens={tokens} position={most} />
          </p>
        )
        : <p>Tint: attention, head {shown.head}</p>}
    </div>
  );
}

export function Chips({ shown, run }: { shown: Shown; run: RunSummary }) {
  const { model, head, position } = shown;
  const { tokens } = run;
  const { list, from, to, seen, onScroll, show } = useChipWindow(run, position);
  const { ready, from: source, weights } = looking(shown);
  useEffect(() => void (held.value = [run, from, to]), [run, from, to]);
  // A chip that is removed from under the pointer never reports leaving.
  useEffect(() => () => void (selection.hovered.value = null), [run]);
  const followed = headWeights(shown);
  const entry = position >= from && position < to ? position : seen[0];

  const chip = (at: number) => {
    const { id, text, bytes, character } = tokens[at];
    const weight = at > position ? "masked: it comes later" : `weight ${followed[at].toFixed(3)}`;
    return (
      <button
        key={at}
        type="button"
        class="chip"
        data-at={at}
        data-id={id}
        data-origin={originOf(at)}
        data-later={at > source}
        title={`Position ${at}, id ${id}, ${weight}${ORIGINS[originOf(at)]}`}
        // The root lets a weight of 0.05 be seen beside one of 0.5.
        style={{ "--tint": Math.sqrt(weights[at] ?? 0) }}
        aria-pressed={at === position}
        tabIndex={at === entry ? 0 : -1}
        onClick={() => (selection.position.value = at)}
        onPointerEnter={() => (selection.hovered.value = at)}
      >
        {character === null && <TokenText text={text} />}
        <code>{character === null ? id : bytes ?? id}</code>
      </button>
    );
  };

  return (
    <section
      class="token-row live"
      aria-label="Running text"
      data-ready={ready}
      style={{ "--head": headColour(head, model.spec.heads) }}
    >
      <Label shown={shown} from={source} weights={weights} />
      <div class="strip">
        <div
          class="chips"
          role="group"
          aria-label="Tokens"
          ref={list}
          onScroll={onScroll}
          onWheel={(event) => (event.currentTarget.scrollLeft += event.deltaY)}
          onPointerLeave={() => (selection.hovered.value = null)}
        >
          {tokens.slice(from, to).map(({ character, start, stop }, offset) =>
            character === null
              ? chip(from + offset)
              : from + offset === start && (
                <div key={`character ${start}`} class="character">
                  <TokenText text={character} />
                  <div>{tokens.slice(start, stop).map((_, piece) => chip(start + piece))}</div>
                </div>
              )
          )}
        </div>
        {seen[1] - seen[0] < tokens.length - 1 && (
          <Overview
            count={tokens.length}
            position={position}
            weights={weights}
            seen={seen}
            show={show}
          />
        )}
      </div>
    </section>
  );
}
