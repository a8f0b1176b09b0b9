/** The loss curve, which is also the scrubber. */

import { useRef } from "preact/hooks";
import { can } from "../../../api/backend.ts";
import type { Curve } from "../../../api/training.ts";
import { formatCount } from "../../../basics/numbers.ts";
import * as link from "../../../selection/learn/link.ts";
import { Icon } from "../../../widgets/controls/icon.tsx";
import { useSize } from "../../../widgets/controls/size.ts";
import { inked } from "../drawing/paint.ts";
import { scrubTo } from "../playback.ts";
import { copiesReached, copySteps, writesSamples } from "../sights.ts";
import * as run from "../training.ts";
import { type Axes, axesFor, leaderOf, lineOf, nats, placeOf, type Series } from "./axes.ts";
import { difference, type Happening, happenings, HELD_OUT } from "./events.ts";

const DASHES = ["none", "7 4", "2 4"];
const OTHERS = [1, 8, 11].map((hue) => `var(--head-${hue})`);
const LINE = 19;
/** The room that the list of milestones takes, and that a label beside the handle does. */
const [LIST, LABEL] = [272, 84];

const losses = ({ points }: Curve, last = Infinity): Series =>
  points.slice(0, last + 1).map(({ number, loss }) => [number, loss]);

const heldOut = ({ points }: Curve, last: number): Series =>
  points.slice(0, last + 1).flatMap(({ number, held_out_loss: loss }): Series =>
    loss == null ? [] : [[number, loss]]
  );

function Milestones(
  { axes, curve, told, heading }: { axes: Axes; curve: Curve; told: Happening[]; heading: string },
) {
  if (!told.length) return null;
  const beside = axes.width > 2 * LIST;
  const x = Math.min(placeOf(axes, told.at(-1)!.step).x + 70, axes.width - LIST);
  const top = !beside
    ? placeOf(axes, 0, curve.plan.guessing_loss).y + 5
    : !heading
    ? 0
    : Math.max(6, Math.min(axes.height * 0.28, axes.height - 46 - LINE * told.length));
  return (
    <>
      <svg class="learn-marks" aria-hidden="true">
        {told.map(({ step, loss, colour, words }, row) => {
          const from = placeOf(axes, step, loss);
          const to = { x: x - 7, y: top + LINE * (row + 1.5) };
          return (
            <g key={words} style={{ color: colour }}>
              {beside && from.x < to.x && <path d={leaderOf(from, to)} />}
              <circle cx={from.x} cy={from.y} r={5.5} />
            </g>
          );
        })}
      </svg>
      <div
        class="learn-milestones"
        data-beside={beside}
        style={{ "--x": `${x}px`, "--y": `${top}px` }}
      >
        <p>{heading}</p>
        <ol>
          {told.map(({ step, colour, words }) => (
            <li key={words} style={{ color: inked(colour) }}>
              <b>{step}</b> {words}
            </li>
          ))}
        </ol>
      </div>
    </>
  );
}

function Handle({ axes, curve }: { axes: Axes; curve: Curve }) {
  const step = run.current.value;
  const loss = curve.points[step].loss!;
  const { x, y } = placeOf(axes, step, loss);
  const side = x > axes.width - LABEL ? -1 : 1;
  const anchor = side < 0 ? "end" : "start";
  const level = y < 30 ? y + 24 : Math.min(y - 10, axes.height - 20);
  return (
    <g class="handle">
      <path class="stem" d={`M${x} ${y}V${axes.height + 30}`} />
      <circle class="halo" cx={x} cy={y} r={17} />
      <circle cx={x} cy={y} r={12} />
      <path class="arrows" d={`M${x - 3} ${y - 4}l-4 4 4 4M${x + 3} ${y - 4}l4 4-4 4`} />
      <text class="loss" x={x + 20 * side} y={level} text-anchor={anchor}>loss {nats(loss)}</text>
      <text class="step" x={x + 8 * side} y={axes.height + 22} text-anchor={anchor}>
        Step {formatCount(step)}
      </text>
    </g>
  );
}

/** The lines that the small copies hang from. */
function Hangers({ axes, curve }: { axes: Axes; curve: Curve }) {
  const handle = placeOf(axes, run.current.value).x;
  const taken = handle > axes.width - LABEL ? handle - LABEL : handle;
  return (
    <g class="hangers">
      {copySteps.value.slice(0, copiesReached.value).map((step) => {
        const { x, y } = placeOf(axes, step, curve.points[step].loss!);
        const left = step === axes.steps ? x - 68 : x;
        return (
          <g key={step}>
            <path d={`M${x} ${y}V${axes.height + 30}`} />
            <circle cx={x} cy={y} r={3.5} />
            {(left > taken + LABEL || left + 68 < taken) && (
              <text x={left + 7} y={axes.height + 22}>Step {step}</text>
            )}
          </g>
        );
      })}
    </g>
  );
}

function Swatch({ colour, dashes }: { colour: string; dashes?: string }) {
  return (
    <svg
      class="swatch"
      width="22"
      height="4"
      stroke={colour}
      stroke-dasharray={dashes}
      aria-hidden="true"
    >
      <path d="M0 2h22" />
    </svg>
  );
}

function Legend({ axes, curve, all }: { axes: Axes; curve: Curve; all: Series[] }) {
  const { guessing_loss: blind, letters } = curve.plan;
  const drop = (name: string) =>
    link.overlaid.value = link.overlaid.value.filter((other) => link.nameOf(other) !== name);
  return (
    <>
      <p>
        <b>Loss</b> <span class="wordy">how wrong it is</span> on{" "}
        {writesSamples.value ? "its own text" : "new sequences"}
      </p>
      {writesSamples.value && (
        <p style={{ color: inked(HELD_OUT) }}>
          <Swatch colour={HELD_OUT} /> held out
        </p>
      )}
      {run.earlierRuns.value.map(({ settings, curve }, at) => {
        const name = difference(settings, link.training.value);
        return (
          <button
            key={name}
            type="button"
            class="quiet"
            style={{ color: inked(OTHERS[at]) }}
            aria-label={`Remove the curve of ${name}`}
            disabled={!can("train")}
            onClick={() => drop(link.nameOf(settings))}
          >
            <Swatch colour={OTHERS[at]} dashes={DASHES[at]} />
            {name}
            {curve.failure && ": NaN"}
            {can("train") && <Icon name="close" />}
          </button>
        );
      })}
      <p class="guess">
        {all.flat().some(([, loss]) => loss! > axes.ceiling) && `Clipped at ${nats(axes.ceiling)}.`}
        <Swatch colour="var(--bar)" dashes="4 5" />
        Guessing<span class="wordy">&nbsp;at random</span>: ln {letters.length} = {nats(blind)}
      </p>
    </>
  );
}

function Lines({ axes, curve, last }: { axes: Axes; curve: Curve; last: number }) {
  const [own, end] = [lineOf(axes, losses(curve, last)), placeOf(axes, last).x];
  const guess = placeOf(axes, 0, curve.plan.guessing_loss).y;
  return (
    <>
      <path class="under" d={`${own}V${axes.height}H0Z`} />
      <path class="guess" d={`M0 ${guess}H${axes.width}`} />
      {run.earlierRuns.value.map((other, at) => (
        <path
          key={other.curve.plan.id}
          class="other"
          d={lineOf(axes, losses(other.curve))}
          stroke={OTHERS[at]}
          stroke-dasharray={DASHES[at]}
        />
      ))}
      <path class="track" d={`M0 ${axes.height}H${axes.width}`} />
      <path class="track played" d={`M0 ${axes.height}H${end}`} />
      {writesSamples.value && (
        <path class="held-out" stroke={HELD_OUT} d={lineOf(axes, heldOut(curve, last))} />
      )}
      <path class="own" d={own} />
      {curve.failure && last === run.lastStep.value && (
        <text class="broken" x={Math.min(end + 20, axes.width - 130)} y={10}>
          NaN from step {last + 1}
        </text>
      )}
    </>
  );
}

export function Chart() {
  const frame = useRef<HTMLDivElement>(null);
  const [size, curve, step] = [useSize(frame), run.curve.value, run.current.value];
  const last = Math.min(run.reach.value, run.trained.value);
  const all = !curve ? [] : [
    losses(curve, last),
    writesSamples.value ? heldOut(curve, last) : [],
    ...run.earlierRuns.value.map((other) => losses(other.curve)),
  ];
  const axes = curve && size.width > 0 &&
    axesFor(size, run.length.value, curve.plan.guessing_loss, all);
  const told = curve ? happenings(curve, last, writesSamples.value) : [];
  const scored = curve?.milestones.some((each) => each.step <= last);
  return (
    <div class="learn-chart" aria-busy={run.othersBehind.value}>
      <div class="learn-legend">{axes && <Legend {...{ axes, curve, all }} />}</div>
      <div class="learn-plot" ref={frame}>
        {axes && (
          <svg {...size} aria-hidden="true">
            <Lines {...{ axes, curve, last }} />
            <Hangers {...{ axes, curve }} />
          </svg>
        )}
        {axes && (
          <Milestones
            {...{ axes, curve, told }}
            heading={scored ? `Step where a head's score first passes ${curve.plan.threshold}` : ""}
          />
        )}
        {axes && (
          <svg {...size} aria-hidden="true">
            <Handle {...{ axes, curve }} />
          </svg>
        )}
        <input
          type="range"
          aria-label="Step"
          aria-valuetext={`Step ${step}${curve ? `, loss ${nats(curve.points[step].loss!)}` : ""}`}
          max={run.length.value}
          step={can("train") ? 1 : run.stride.value}
          value={Math.min(link.step.value, run.lastStep.value)}
          onInput={(event) => scrubTo(event.currentTarget.valueAsNumber)}
        />
      </div>
    </div>
  );
}
