/** Where in the depth the two models part. */

import { streamRun } from "../../../api/client.ts";
import type { Schemas } from "../../../api/types.ts";
import { formatValue } from "../../../basics/numbers.ts";
import { showBlock } from "../../../selection/actions.ts";
import type { Live } from "../../../selection/inspector.ts";
import { followed } from "../../../widgets/controls/token_text.tsx";
import { pythonOn } from "../../../widgets/data/python.ts";
import { aboutRun } from "../../../widgets/data/sources.ts";
import { Drawing } from "../../../widgets/marks/drawing.tsx";
import { shareOf, tipped } from "../../../widgets/marks/tip.tsx";
import { Facts, Measured } from "../../../widgets/section.tsx";

type Found = Schemas["Parting"];

const [WIDTH, HEIGHT, LEFT, RIGHT, TOP, FOOT] = [300, 150, 38, 4, 10, 20];

const percent = (share: number) =>
  share && share < 1e-4
    ? "under 0.01%"
    : `${Number((100 * share).toPrecision(share < 1 ? 2 : 3))}%`;

/** The least of 1, 2, 4, 6 and 8 times a power of ten that is no smaller. Its half is round too. */
function ceiling(value: number): number {
  const unit = 10 ** Math.floor(Math.log10(value));
  return [1, 2, 4, 6, 8, 10].map((step) => step * unit).find((top) => top >= value)!;
}

function Curve({ found, shown: { stack, block } }: { found: Found; shown: Live }) {
  const { embedding, stream, attention, mlp } = found;
  const top = ceiling(Math.max(embedding, ...stream, ...attention, ...mlp, 1e-3));
  const step = (WIDTH - LEFT - RIGHT) / stream.length;
  const x = (blocks: number) => LEFT + blocks * step;
  const y = (share: number) => HEIGHT - FOOT - share / top * (HEIGHT - FOOT - TOP);
  const under = (across: number) =>
    Math.max(0, Math.min(Math.floor((across * WIDTH - LEFT) / step), stream.length - 1));
  const bar = Math.min(0.36 * step, 14);
  const bars = (shares: number[], side: number) =>
    shares.map((share, at) => `M${x(at + 0.5) + side * bar} ${y(0)}V${y(share)}h${bar}V${y(0)}z`)
      .join("");
  const ends = [0, stream.length - 1].filter((at) => Math.abs(at - block) * step > 16);
  const describe = (at: number) =>
    `Block ${at}: stream ${percent(stream[at])}, attention ${percent(attention[at])}, ` +
    `MLP ${percent(mlp[at])}`;
  return (
    <Drawing name="parting">
      <svg
        class="curve parting-curve"
        role="img"
        aria-label={`How far apart the two models are, by block. ${describe(block)}`}
        viewBox={`0 0 ${WIDTH} ${HEIGHT}`}
        onClick={(event) => showBlock(stack, under(shareOf(event)[0]))}
        {...tipped((across) => `${describe(under(across))}. Click to open it`)}
      >
        <rect class="here" x={x(block)} y={TOP} width={step} height={y(0) - TOP} />
        {[0, top / 2, top].map((share) => (
          <>
            <path class={share ? "grid" : "axis"} d={`M${LEFT} ${y(share)}H${WIDTH - RIGHT}`} />
            <text x={LEFT - 5} y={y(share) + 4} text-anchor="end">{percent(share)}</text>
          </>
        ))}
        <path class="by-attention" d={bars(attention, -1)} />
        <path class="by-mlp" d={bars(mlp, 0)} />
        <polyline
          points={`${x(0)},${y(embedding)} ` +
            stream.map((share, at) => `${x(at + 0.5)},${y(share)}`).join(" ")}
        />
        <circle class="marked" cx={x(block + 0.5)} cy={y(stream[block])} r={4} />
        {[...ends, block].map((at) => (
          <text
            key={at}
            class={at === block ? "marked" : undefined}
            x={x(at + 0.5)}
            y={HEIGHT - 5}
            text-anchor="middle"
          >
            {at}
          </text>
        ))}
      </svg>
    </Drawing>
  );
}

function Reading({ found, shown }: { found: Found; shown: Live }) {
  const { embedding, stream, attention, mlp, divergence } = found;
  if (![embedding, ...stream, ...attention, ...mlp].every(Number.isFinite)) {
    return <p class="footnote">Some values are not finite, or the baseline's stream is 0.</p>;
  }
  const rises = stream.map((share, at) => share - (stream[at - 1] ?? embedding));
  const [steepest, first] = [rises.indexOf(Math.max(...rises)), stream.findIndex(Boolean)];
  const block = Math.min(shown.block, stream.length - 1);
  const start = embedding
    ? `They start ${percent(embedding)} apart`
    : `They first differ in block ${first}`;
  return (
    <>
      <p class="parting-summary">
        {first < 0
          ? "The two streams are the same after every block."
          : `${start}, and end ${percent(stream.at(-1)!)} apart.` +
            (rises[steepest] > 0 ? ` The gap grows most in block ${steepest}.` : "")}
      </p>
      <div class="parting-key" role="group" aria-label={`In block ${block}`}>
        <span class="of-stream">
          Stream <b>{percent(stream[block])}</b>
        </span>
        <span class="by-attention">
          Attention <b>{percent(attention[block])}</b>
        </span>
        <span class="by-mlp">
          MLP <b>{percent(mlp[block])}</b>
        </span>
      </div>
      <Curve found={found} shown={{ ...shown, block }} />
      <p class="footnote">
        The length of the difference in the stream after each block, and in what its attention and
        MLP add, as a share of the baseline's stream.
      </p>
      {divergence !== null && (
        <Facts facts={[["KL between the predictions", `${formatValue(divergence)} nats`]]} />
      )}
    </>
  );
}

export function Parting({ shown, baseline }: Record<"shown" | "baseline", Live>) {
  const { position, stack } = shown;
  const asked = aboutRun(
    shown,
    "parting",
    { baseline: baseline.run.id, position, stack: stack ?? undefined },
    `run.parting(${pythonOn("run", baseline.recipe)}, ${position}${stack ? `, "${stack}"` : ""})`,
  );
  // A server that has restarted needs the baseline's recipe again too.
  const load = (abort?: AbortSignal) =>
    asked.load(abort).catch(() => streamRun(baseline.recipe, abort).then(() => asked.load(abort)));
  return (
    <Measured
      name="parting"
      title={<>Where they part, for {followed(shown)}</>}
      sources={{ found: { ...asked, second: baseline.recipe, load } }}
    >
      {({ found }) => <Reading found={found} shown={shown} />}
    </Measured>
  );
}
