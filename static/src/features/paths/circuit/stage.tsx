/** A circuit on the stage, and its controls under it. */

import { formatCount } from "../../../basics/numbers.ts";
import * as circuit from "../../../selection/circuits/finding.ts";
import { edgeCount } from "../../../selection/circuits/link.ts";
import { whyNone } from "../../../selection/paths/measuring.ts";
import { shown } from "../../../selection/shown.ts";
import { morePairs } from "../../../selection/sweeps/state.ts";
import { Message } from "../../../widgets/controls/message.tsx";
import { Needs } from "../../../widgets/needs.tsx";
import { Range } from "../../../widgets/pickers.tsx";
import { Progress } from "../progress.tsx";
import { CircuitDrawing } from "./drawing.tsx";
import { Example } from "./pairs.tsx";

export function CircuitStage() {
  const [drawn, state] = [circuit.drawn.value, circuit.progress.value];
  const [reason, live] = [whyNone.value ?? circuit.refusal.value, shown.value];
  const waiting = !circuit.question.value
    ? "A circuit lies between two prompts. Give a second one, with a word changed."
    : state === "measuring"
    ? "Scoring every edge…"
    : "Nothing is measured yet.";
  return (
    <section class="whole-model" aria-label="The circuit" data-progress={state}>
      {drawn && (
        <div
          class="whole-picture"
          data-behind={circuit.behind.value && !reason}
          data-refused={!!reason}
        >
          <CircuitDrawing drawn={drawn} />
        </div>
      )}
      {(reason || !drawn) && live && (
        <div class="whole-nothing" role="status">
          <Message text={reason ?? waiting} />
          {live.run && !whyNone.value && (reason || !state) && (
            <Needs ability="run">
              <Example shown={{ ...live, run: live.run }} />
            </Needs>
          )}
        </div>
      )}
    </section>
  );
}

export function CircuitControls() {
  const [drawn, state] = [circuit.drawn.value, circuit.progress.value];
  const [done, all] = drawn && !circuit.behind.value
    ? [drawn.answer.curve.length, `${drawn.answer.counts.length} points`]
    : [
      circuit.pairsDone.value,
      morePairs.value.length > 0 && `${morePairs.value.length + 1} pairs`,
    ];
  return (
    <div class="paths-controls">
      {drawn && (
        <Range
          label="Edges"
          value={drawn.choices.indexOf(drawn.edges.length)}
          max={drawn.choices.length - 1}
          spoken={`${drawn.edges.length}`}
          onPick={(at) => (edgeCount.value = drawn.choices[at])}
        >
          <b>{formatCount(drawn.edges.length)}</b> strongest, of {formatCount(drawn.answer.total)}
        </Range>
      )}
      {state && state !== "settled" && (
        <Progress
          going={state === "measuring"}
          count={all ? `${done} of ${all}` : null}
          cancel={circuit.cancel}
          resume={circuit.resume}
        />
      )}
    </div>
  );
}
