/** Where a cell lies, in words. */

import type { ComponentChildren } from "preact";
import { TokenText } from "../controls/token_text.tsx";
import { useLoaded } from "../panels/inspector/data/loaded.ts";
import { followed } from "../panels/inspector/pickers.tsx";
import type { Live } from "../panels/inspector/state.ts";
import { lensRank } from "../panels/inspector/topics/token_search.tsx";
import type { Point } from "./cells.ts";
import { axisName } from "./words.ts";

function AskedText({ shown, id }: { shown: Live; id: number }) {
  const asked = useLoaded({ ranks: lensRank(shown, id, shown.run.tokens.length - 1) });
  return asked ? <TokenText text={asked.ranks[0].text} /> : <span data-behind>…</span>;
}

/** Any token of the vocabulary, by its id. */
export function Word({ shown, id }: { shown: Live; id: number }) {
  const known = [...shown.run.top, ...shown.run.tokens].find((token) => token.id === id);
  return (
    <span class="quoted" title={`Id ${id}`}>
      “{known ? <TokenText text={known.text} /> : <AskedText {...{ shown, id }} />}”
    </span>
  );
}

/** `head 6, on “Mary”`: every axis but the token's. */
export function Place({ shown, at }: { shown: Live; at: Point }) {
  function name(axis: string): ComponentChildren {
    if (axis === "vocabulary") {
      return (
        <>
          of <Word shown={shown} id={at[axis]} />
        </>
      );
    }
    return axis === "key"
      ? <>on {followed(shown, at.key)}</>
      : `${axisName(axis)}\u00a0${at[axis]}`;
  }
  const axes = Object.keys(at).filter((axis) => axis !== "token" && axis !== "one");
  return <>{axes.map((axis, place) => <span key={axis}>{place > 0 && ", "}{name(axis)}</span>)}</>;
}
