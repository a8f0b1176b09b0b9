/** The step's numbers, in the inspector's place. Each is the server's. */

import type { ComponentChildren } from "preact";
import { useEffect, useRef } from "preact/hooks";
import { can, whyNot } from "../../../api/backend.ts";
import type { SlowStep } from "../../../api/training.ts";
import { greatest } from "../../../basics/arrays.ts";
import { formatValue, signed, withMinus } from "../../../basics/numbers.ts";
import { capitalised, visibleText } from "../../../basics/visible.ts";
import { PHASES, slowly, weight, weightCell } from "../../../selection/learn/link.ts";
import { wholes } from "../../../selection/linked.ts";
import { position } from "../../../selection/selection.ts";
import { shownPosition } from "../../../selection/shown.ts";
import { Message } from "../../../widgets/controls/message.tsx";
import { quoted } from "../sentences.ts";
import { type Phase, useDirector } from "./director.ts";
import { cellRefusal, guessAt, turnTo, unattended, working } from "./state.ts";

const change = (value: number) => signed(value, formatValue);
/** The sum's figures line up. */
const fixed = (value: number) => withMinus(value.toFixed(6));

function Figure({ name, how, children }: { name: string; how?: string; children: string }) {
  return (
    <div>
      <dt>{name} {how && <small>{how}</small>}</dt>
      <dd>{children}</dd>
    </div>
  );
}

function Guesses({ step }: { step: SlowStep }) {
  const { losses, counted, text } = step.sequence;
  const most = greatest(losses.filter((_, at) => counted[at])) || 1;
  const guess = guessAt(step, shownPosition.value);
  return (
    <>
      <div class="slow-guesses" role="group" aria-label="Each guess's loss">
        {[...text].map((letter, at) => (
          <button
            key={at}
            type="button"
            tabIndex={-1}
            title={counted[at] ? `Loss ${formatValue(losses[at])}` : "Not counted"}
            aria-pressed={at === shownPosition.value}
            data-counted={counted[at]}
            style={{ "--share": counted[at] ? losses[at] / most : 0 }}
            onClick={() => (position.value = at)}
          >
            {text.length > 30 ? "" : visibleText(letter)}
          </button>
        ))}
      </div>
      <dl>
        <Figure
          name={`${quoted(guess.right)} after ${quoted(guess.letter)}`}
          how="−ln of its chance"
        >
          {formatValue(guess.loss)}
        </Figure>
        <Figure name="The batch" how={`mean of ${step.counted} guesses`}>
          {formatValue(step.loss)}
        </Figure>
      </dl>
    </>
  );
}

function Gradient({ step: { cell, gradient_norms } }: { step: SlowStep }) {
  const field = useRef<HTMLInputElement>(null);
  useEffect(() => void (field.current!.value = cell.index.join(", ")), [cell]);
  function pickCell({ value }: HTMLInputElement) {
    weight.value = cell.name;
    weightCell.value = wholes.parse(value.trim().replace(/\s*,\s*|\s+/g, ",")) ?? null;
    field.current!.value = (weightCell.value ?? cell.index).join(", ");
  }
  return (
    <>
      <div class="slow-weight" onFocusIn={() => (unattended.value = false)}>
        <select
          aria-label="Weight"
          value={cell.name}
          onChange={(
            event,
          ) => ([weight.value, weightCell.value] = [event.currentTarget.value, null])}
        >
          {Object.keys(gradient_norms).map((name) => <option key={name}>{name}</option>)}
        </select>
        <input
          ref={field}
          aria-label="Cell"
          title={whyNot("train") ??
            "A whole number for each axis. Leave it empty for the steepest cell"}
          readOnly={!can("train")}
          onChange={(event) => pickCell(event.currentTarget)}
        />
      </div>
      <p class="wrong" role="alert">{cellRefusal.value && <Message text={cellRefusal.value} />}</p>
      <dl>
        <Figure name="Gradient g" how="of the batch's loss">{change(cell.gradient)}</Figure>
      </dl>
    </>
  );
}

function Update({ step }: { step: SlowStep }) {
  const { cell, learning_rate: rate, beta1, beta2 } = step;
  const blend = (beta: number, before: number, of: string) =>
    `${beta} × ${formatValue(before)} + ${+(1 - beta).toFixed(6)} ${of}`;
  return (
    <>
      <dl>
        <Figure name="m" how={blend(beta1, cell.first_moment_before, "g")}>
          {change(cell.first_moment)}
        </Figure>
        <Figure name="v" how={blend(beta2, cell.second_moment_before, "g²")}>
          {formatValue(cell.second_moment)}
        </Figure>
        <Figure name="m′" how={`m ÷ (1 − ${beta1}^${step.number + 1})`}>
          {change(cell.corrected_first)}
        </Figure>
        <Figure name="v′" how={`v ÷ (1 − ${beta2}^${step.number + 1})`}>
          {formatValue(cell.corrected_second)}
        </Figure>
      </dl>
      <dl class="slow-sum">
        <Figure name="Weight">{fixed(cell.value)}</Figure>
        <Figure name="Update" how={`−${rate} m′ ÷ (√v′ + ${step.epsilon})`}>
          {signed(cell.update, fixed)}
        </Figure>
        <Figure name="Decay" how={`−${rate} × ${step.weight_decay} × weight`}>
          {signed(cell.decay, fixed)}
        </Figure>
        <Figure name="New weight">{fixed(cell.new_value)}</Figure>
      </dl>
    </>
  );
}

/** A phase's numbers appear once it has begun. */
function Part({ phase, children }: { phase: Phase; children: ComponentChildren }) {
  const [own, now] = [phase, slowly.value!].map((each) => PHASES.indexOf(each));
  const section = useRef<HTMLElement>(null);
  useEffect(() => {
    if (own === now) section.current!.scrollIntoView({ block: "nearest" });
  }, [now]);
  return (
    <section ref={section} data-begun={own <= now}>
      <h3>
        <button type="button" aria-current={own === now} onClick={() => turnTo(own + 1)}>
          <i>{own + 1}</i> {capitalised(phase)}
        </button>
      </h3>
      {own <= now && children}
    </section>
  );
}

export function SlowPanel() {
  const step = working.value;
  useDirector();
  return (
    <aside class="inspector slow-panel" aria-label="The step's numbers" data-behind={!step}>
      {step && (
        <>
          <h2>From step {step.number} to step {step.number + 1}</h2>
          <Part phase="forward">
            <p>The first of {step.sequences} sequences in this step's batch.</p>
          </Part>
          <Part phase="loss">
            <Guesses step={step} />
          </Part>
          <Part phase="backward">
            <Gradient step={step} />
          </Part>
          <Part phase="update">
            <Update step={step} />
          </Part>
        </>
      )}
    </aside>
  );
}
