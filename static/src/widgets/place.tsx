/** Where a cell lies, in words. */

import type { ComponentChildren } from "preact";
import { predicts, tokensOn, withRole } from "../model/parts.ts";
import type { PartDescription } from "../api/types.ts";
import { Followed, TokenText } from "./controls/token_text.tsx";
import { NotHeld } from "../api/abilities.ts";
import { useAnswer, useLoaded } from "./data/loaded.ts";
import { tensor } from "./data/sources.ts";
import type { Live } from "../selection/inspector.ts";
import { lensRank } from "./token_search.tsx";
import type { Point } from "../model/cells.ts";
import { axisName } from "../model/roles/words.ts";
import { hasLabels, isAnswerAxis, labelsOf } from "../model/task.ts";

function AskedText({ shown, id }: { shown: Live; id: number }) {
  const asked = useAnswer({ ranks: lensRank(shown, id, shown.run.tokens.length - 1) });
  if (asked instanceof NotHeld) return <>token {id}</>;
  return asked ? <TokenText text={asked.ranks[0].text} /> : <span data-behind>…</span>;
}

/** Whatever has a logit, by its id: a label, or else a token of the vocabulary. */
export function Word({ shown, id }: { shown: Live; id: number }) {
  const known = labelsOf(shown.model)[id] ??
    [...shown.run.top, ...shown.run.tokens, ...shown.run.source].find((token) => token.id === id)
      ?.text;
  return (
    <span class="quoted" title={`Id ${id}`}>
      “{known !== undefined ? <TokenText text={known} /> : <AskedText {...{ shown, id }} />}”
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

/** A place among a token's choices goes by the expert that holds it. */
function Chosen({ shown, part, at }: Props) {
  const { name } = withRole({ ...shown, block: part.block! }, "chosen_experts")!;
  const loaded = useLoaded({ chosen: tensor(shown, name, `${at.token},${at.choice}`) });
  if (name === part.name) return <>place {at.choice + 1}</>;
  return <span data-behind={!loaded}>expert&nbsp;{loaded?.chosen.values[0] ?? "…"}</span>;
}

/** `head 6, on “Mary”`: every axis but the token's. */
export function Place({ shown, part, at }: Props) {
  function name(axis: string): ComponentChildren {
    // A classifier's embedding table still has a row for each token.
    if (
      isAnswerAxis(axis) && (axis === "label" || predicts(shown.model) && !hasLabels(shown.model))
    ) {
      return (
        <>
          of <Word shown={shown} id={at[axis]} />
        </>
      );
    }
    if (axis === "choice") return <Chosen {...{ shown, part, at }} />;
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
