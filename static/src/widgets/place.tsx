/** Where a cell lies, in words. */

import type { ComponentChildren } from "preact";
import { tokensOn } from "../model/parts.ts";
import type { PartDescription } from "../api/types.ts";
import { Followed, TokenText } from "./controls/token_text.tsx";
import { NotHeld } from "../api/abilities.ts";
import { useAnswer } from "./data/loaded.ts";
import type { Live } from "../selection/inspector.ts";
import { lensRank } from "./token_search.tsx";
import type { Point } from "../model/cells.ts";
import { axisName } from "../model/roles/words.ts";

function AskedText({ shown, id }: { shown: Live; id: number }) {
  const asked = useAnswer({ ranks: lensRank(shown, id, shown.run.tokens.length - 1) });
  if (asked instanceof NotHeld) return <>token {id}</>;
  return asked ? <TokenText text={asked.ranks[0].text} /> : <span data-behind>…</span>;
}

/** Any token of the vocabulary, by its id. */
export function Word({ shown, id }: { shown: Live; id: number }) {
  const known = [...shown.run.top, ...shown.run.tokens, ...shown.run.source].find((token) =>
    token.id === id
  );
  return (
    <span class="quoted" title={`Id ${id}`}>
      “{known ? <TokenText text={known.text} /> : <AskedText {...{ shown, id }} />}”
    </span>
  );
}

interface Props {
  shown: Live;
  part: PartDescription;
  at: Point;
}

/** The token at a cell's place on one of its sequence axes. */
export const TokenOn = ({ shown, part, at, axis = "token" }: Props & { axis?: string }) => (
  <Followed tokens={tokensOn(shown.run, part, axis)} position={at[axis]} />
);

/** `head 6, on “Mary”`: every axis but the token's. */
export function Place({ shown, part, at }: Props) {
  function name(axis: string): ComponentChildren {
    if (axis === "vocabulary") {
      return (
        <>
          of <Word shown={shown} id={at[axis]} />
        </>
      );
    }
    return axis === "key" || axis === "source"
      ? (
        <>
          on {axis === "source" && "the source's "}
          <TokenOn {...{ shown, part, at, axis }} />
        </>
      )
      : `${axisName(axis)}\u00a0${at[axis]}`;
  }
  const axes = Object.keys(at).filter((axis) => axis !== "token" && axis !== "one");
  return <>{axes.map((axis, place) => <span key={axis}>{place > 0 && ", "}{name(axis)}</span>)}</>;
}
