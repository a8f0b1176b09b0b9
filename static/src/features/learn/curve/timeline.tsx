/** Play, the curve, and the small copies that hang under it. */

import { useRef } from "preact/hooks";
import { lineText } from "../../../basics/visible.ts";
import { step as chosen } from "../../../selection/learn/link.ts";
import { Icon } from "../../../widgets/controls/icon.tsx";
import { useSize } from "../../../widgets/controls/size.ts";
import { SmallCopy } from "../drawing/small.tsx";
import { pause, play, playing, scrubTo } from "../playback.ts";
import { answerOf, type Sight, stateOf } from "../reading.ts";
import { percent, quoted } from "../sentences.ts";
import { copies, copiesReached, copySteps, writesSamples } from "../sights.ts";
import { current, curve, lastStep } from "../training.ts";
import { Chart } from "./chart.tsx";

function Threads({ sight }: { sight: Sight }) {
  const frame = useRef<HTMLSpanElement>(null);
  const [size, { letter, chance, isRight }] = [useSize(frame), answerOf(sight)];
  return (
    <>
      <b>{stateOf(sight)}</b>
      <span class="learn-says">
        <span>says</span> <b class={isRight === false ? "wrong" : ""}>{quoted(letter)}</b>
        {percent(chance)}
        {isRight !== null && (
          <i class={isRight ? "" : "wrong"} role="img" aria-label={isRight ? "right" : "wrong"}>
            <Icon name={isRight ? "check" : "close"} />
          </i>
        )}
      </span>
      <span class="learn-small" ref={frame}>
        {size.width > 0 && <SmallCopy {...{ sight, size }} />}
      </span>
    </>
  );
}

function Copy({ step, at }: { step: number; at: number }) {
  const sight = copies.value[at];
  const sample = at < copiesReached.value && curve.value?.points[step].sample;
  if (!(writesSamples.value ? sample : sight)) {
    return <div class="learn-copy awaited">Step {step}</div>;
  }
  return (
    <button
      type="button"
      class="learn-copy"
      title={`Go to step ${step}`}
      aria-current={step === current.value}
      onClick={() => scrubTo(step)}
    >
      {!sample ? <Threads sight={sight} /> : (
        <>
          <b>At step {step}</b> <span class="learn-written">{lineText(sample)}</span>
        </>
      )}
    </button>
  );
}

export function Timeline() {
  const ended = chosen.value > 0 && chosen.value >= lastStep.value;
  return (
    <section class="learn-time" aria-label="The loss, step by step">
      <button
        type="button"
        class="learn-play"
        aria-disabled={!curve.value}
        onClick={playing.value ? pause : play}
      >
        <Icon name={playing.value ? "pause" : "play"} />
        {playing.value ? "Pause" : ended ? "Replay" : "Play"}
      </button>
      <Chart />
      <div class="learn-copies">
        {copySteps.value.map((step, at) => <Copy key={at} {...{ step, at }} />)}
      </div>
    </section>
  );
}
