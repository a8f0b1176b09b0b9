import type { RunSummary } from "../api/types.ts";
import { headColour } from "../colour.ts";
import { choice, useSelectedInView } from "../controls/selected_in_view.ts";
import { Followed, TokenText } from "../controls/token_text.tsx";
import * as selection from "../state/selection.ts";
import { headWeights, type Shown } from "../state/shown.ts";

export function Chips({ shown, run }: { shown: Shown; run: RunSummary }) {
  const { model, head, position } = shown;
  const { tokens } = run;
  const weights = headWeights(shown);
  const list = useSelectedInView(run, position);

  const chip = (at: number) => {
    const { id, text, bytes, character } = tokens[at];
    const weight = at > position ? "masked: it comes later" : `weight ${weights[at].toFixed(3)}`;
    return (
      <button
        key={at}
        type="button"
        class="chip"
        data-id={id}
        data-later={at > position}
        title={`Position ${at}, id ${id}, ${weight}`}
        // The root lets a weight of 0.05 be seen beside one of 0.5.
        style={{ "--tint": Math.sqrt(weights[at]) }}
        {...choice(at === position, () => (selection.position.value = at))}
      >
        {character === null && <TokenText text={text} />}
        <code>{character === null ? id : bytes ?? id}</code>
      </button>
    );
  };

  return (
    <div class="token-row live" style={{ "--head": headColour(head, model.spec.heads) }}>
      <div class="row-label">
        <h2>
          Following <Followed tokens={tokens} position={position} />
        </h2>
        <p>Tint: attention, head {head}</p>
      </div>
      <div
        class="chips"
        role="group"
        aria-label="Tokens"
        ref={list}
        onWheel={(event) => (event.currentTarget.scrollLeft += event.deltaY)}
      >
        {tokens.map(({ character, start, stop }, at) =>
          character === null ? chip(at) : at === start && (
            <div key={at} class="character">
              <TokenText text={character} />
              <div>{tokens.slice(start, stop).map((_, piece) => chip(start + piece))}</div>
            </div>
          )
        )}
      </div>
    </div>
  );
}
