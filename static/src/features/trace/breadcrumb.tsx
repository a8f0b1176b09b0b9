/** The walk back, a step to a row. */

import { useSignal } from "@preact/signals";
import { blockWords } from "../../selection/edits/words.ts";
import { useLoaded } from "../../widgets/data/loaded.ts";
import { tensor, weight } from "../../widgets/data/sources.ts";
import { Section } from "../../widgets/section.tsx";
import { type Live, sized } from "../../selection/inspector.ts";
import { counted } from "../../basics/numbers.ts";
import { type Cell, describe, locate, subscripted } from "../../model/cells.ts";
import { digits } from "../../basics/digits.ts";
import { Place, TokenOn } from "../../widgets/place.tsx";
import { retrace } from "../../selection/trace/state.ts";
import { titleOf } from "../../model/roles/words.ts";

function Step({ shown, path, last }: { shown: Live; path: Cell[]; last: boolean }) {
  const { model, run } = shown;
  const [cell, before = cell] = [path.at(-1)!, path.at(-2)];
  const [{ part, isWeight }, at] = [describe(model, run, cell.name)!, locate(model, run, cell)!];
  const loaded = useLoaded({
    cell: (isWeight ? weight : tensor)(shown, cell.name, cell.index.join()),
  });
  const earlier = describe(model, run, before.name)!.part;
  const newBlock = part.block !== null &&
    (part.block !== earlier.block || part.stack !== earlier.stack);
  const newToken = "token" in at &&
    (at.token !== locate(model, run, before)!.token || part.on_source !== earlier.on_source);
  return (
    <li>
      <button
        type="button"
        title={subscripted(cell)}
        aria-current={last ? "step" : undefined}
        onClick={() => retrace(path)}
      >
        <span class="name">
          <b>{titleOf(model, cell.name)}</b>{" "}
          {newBlock && <small>{blockWords({ stack: part.stack, block: part.block! })}</small>}
          {newToken && (
            <small>
              <TokenOn {...{ shown, part, at }} />
            </small>
          )}
          <Place {...{ shown, part, at }} />
        </span>
        <span class="value" data-behind={!loaded}>{loaded && digits(loaded.cell.values[0])}</span>
      </button>
    </li>
  );
}

export function Breadcrumb({ shown, path }: { shown: Live; path: Cell[] }) {
  const unfoldedAt = useSignal<Cell[] | null>(null);
  const folded = unfoldedAt.value === path ? 0 : path.length - 1 - sized(3, 9);
  const step = (at: number) => (
    <Step key={at} shown={shown} path={path.slice(0, at + 1)} last={at === path.length - 1} />
  );
  const fold = (
    <li key={1} class="fold">
      <button type="button" onClick={() => (unfoldedAt.value = path)}>
        {counted(folded, "more step")}
      </button>
    </li>
  );
  return (
    <Section name="walk" title="The walk back" note={path.length > 1 && "click a step to return"}>
      <ol>
        {path.map((_, at) =>
          folded < 2 || at === 0 || at > folded ? step(at) : at === 1 && fold
        )}
      </ol>
    </Section>
  );
}
