/** The function that turns a cell's sum into its value, with the cell's point on it. */

import { ACTIVATIONS } from "../../model/activations.ts";
import { upTo } from "../../basics/arrays.ts";
import { Curve } from "../../widgets/marks/curve.tsx";
import { Plot, type Span } from "../../widgets/marks/plot.tsx";
import { Section } from "../../widgets/section.tsx";
import { digits } from "../../basics/digits.ts";
import type { Applied } from "./sums.ts";

const SAMPLES = 120;

/** A round number that is at least this large, and halves twice. */
function roundAbove(size: number): number {
  const power = 10 ** Math.floor(Math.log10(size));
  return [1, 2, 4, 8, 10].map((times) => times * power).find((own) => own >= size)!;
}

function oneTurn(x: number): Span {
  const start = 4 * Math.floor(x / 4 - 0.5);
  return [start, start + 8];
}

const PLAIN: Record<string, { of: (x: number) => number; around: (x: number) => Span }> = {
  exp: { of: Math.exp, around: (x) => [-roundAbove(Math.max(4, -x)), 0] },
  sqrt: { of: Math.sqrt, around: (x) => [0, roundAbove(1.1 * x || 1)] },
  cos: { of: Math.cos, around: oneTurn },
  sin: { of: Math.sin, around: oneTurn },
};

const capped = (cap: number) => ({
  of: (x: number) => cap * Math.tanh(x / cap),
  around(x: number): Span {
    const reach = roundAbove(Math.max(2 * cap, Math.abs(x)));
    return [-reach, reach];
  },
});

interface Props extends Applied {
  x: number;
  y: number;
}

function Plain({ name, cap, by = 1, x, y }: Props) {
  const { of, around } = cap ? capped(cap) : PLAIN[name];
  const across = around(x);
  const xs = upTo(SAMPLES + 1).map((at) => across[0] + (across[1] - across[0]) * at / SAMPLES);
  const ys = xs.map((own) => by * of(own));
  return (
    <Plot
      name={name}
      curve={{ x: xs, y: ys }}
      across={across}
      up={[Math.min(0, ...ys), Math.max(...ys)]}
      points={[{ name, x, y }]}
    />
  );
}

/** A function that the page does not know has its figures, and no curve. */
export function Bend(props: Props) {
  const { name, written, x, y } = props;
  return (
    <Section
      name="bend"
      title="Through the curve"
      note={
        <>
          {written}({digits(x)}) = <b>{digits(y)}</b>
        </>
      }
    >
      {name in PLAIN || props.cap
        ? <Plain {...props} />
        : name in ACTIVATIONS && (
          <Curve name={name as keyof typeof ACTIVATIONS} points={[{ name: written, x, y }]} />
        )}
    </Section>
  );
}
