/** The inspector, while the stage shows a circuit. */

import { counted, signed, withMinus } from "../../../basics/numbers.ts";
import { capitalised } from "../../../basics/visible.ts";
import { behind, type Drawn, drawn, refusal } from "../../../selection/circuits/finding.ts";
import type { Live } from "../../../selection/inspector.ts";
import { Message } from "../../../widgets/controls/message.tsx";
import { Section } from "../../../widgets/section.tsx";
import { Curve } from "./curve.tsx";
import { lighting, open } from "./drawing.tsx";
import { circuitSource } from "./offer.ts";
import { Pairs } from "./pairs.tsx";
import { edgeWords, measureWords, nameOf, receiverWords } from "./words.ts";

const LISTED = 8;

const figure = (value: number) =>
  withMinus(Math.abs(value) < 0.01 ? value.toPrecision(2) : value.toFixed(2));

function Lead({ own: { answer } }: { own: Drawn }) {
  const pairs = answer.toward.length;
  return (
    <>
      {capitalised(measureWords(answer))} is <b>{figure(answer.clean)}</b> after the prompt, and
      {" "}
      <b>{figure(answer.spoilt)}</b> after the second{pairs > 1 &&
        `, as a mean of ${counted(pairs, "pair")}`}. Which edges carry that difference?
    </>
  );
}

function Faithfulness({ own }: { own: Drawn }) {
  const { faithfulness } = own;
  return (
    <Section
      name="circuit-kept"
      title="Faithfulness"
      note="by edges kept"
    >
      <Curve drawn={own} />
      <p class="footnote">
        How much of the difference so many edges keep, measured while all the others carry their
        values from the second prompt.
        {Math.abs(faithfulness ?? 1) < 0.005 &&
          " So few may not join the embedding to the logits."}
        {(faithfulness ?? 0) > 1.005 && " Above 100%, those left out oppose more than they help."}
      </p>
    </Section>
  );
}

function Strongest({ own }: { own: Drawn }) {
  const { edges } = own;
  const most = Math.abs(edges[0].score) || 1;
  return (
    <Section
      name="strongest-edges"
      title="Strongest edges"
      note="estimates"
      offers={[circuitSource(own)]}
    >
      <ol class="effect-rows">
        <li class="columns" aria-hidden="true">
          <span>From</span>
          <span class="whom">To</span>
          <span>Score</span>
        </li>
        {edges.slice(0, LISTED).map((edge, at) => {
          const { sender, receiver, score } = edge;
          const opened = [sender, receiver].find(({ block }) => block != null);
          return (
            <li key={at}>
              <button
                type="button"
                title={edgeWords(edge)}
                data-sign={Math.sign(score)}
                onClick={() => opened && open(opened)}
                {...lighting(edge)}
              >
                <span class="lead">{nameOf(sender)}</span>
                <span class="whom">{receiverWords(receiver)}</span>
                <i style={{ "--share": Math.abs(score) / most }} />
                <b>{signed(score, figure)}</b>
              </button>
            </li>
          );
        })}
      </ol>
    </Section>
  );
}

export function CircuitPanel({ shown }: { shown: Live }) {
  const refused = refusal.value;
  const own = refused ? null : drawn.value;
  const late = behind.value && !!own;
  const { edits, positions } = shown.recipe;
  return (
    <div class="paths-panel circuit-panel">
      <section class="section about paths-question">
        <header>
          <h2>The circuit</h2>
        </header>
        <p class={refused ? "refusal" : undefined} data-behind={late}>
          {refused
            ? <Message text={refused} />
            : own
            ? <Lead own={own} />
            : "An edge runs from a head or an MLP to a later one. A circuit is the few edges that make the answer differ between two prompts."}
        </p>
        {(!!edits?.length || positions === false) && (
          <p class="footnote">A circuit is of the plain model, so your edits are left out.</p>
        )}
      </section>
      <div data-behind={late}>
        {own && <Faithfulness own={own} />}
        {own && <Strongest own={own} />}
      </div>
      <Pairs shown={shown} />
    </div>
  );
}
