import { indexOfLargest, upTo } from "../../../basics/arrays.ts";
import { withRole } from "../../../model/parts.ts";
import { slice } from "../../../widgets/data/sources.ts";
import { fromTo, Plot } from "../../../widgets/marks/plot.tsx";
import { Facts, Measured } from "../../../widgets/section.tsx";
import type { Live } from "../../../selection/inspector.ts";

const POINTS = 100;

/** The soft cap's curve, with the largest and the smallest logit on it. */
export function LogitCap({ shown, cap }: { shown: Live; cap: number }) {
  const own = (role: string) => slice(shown, withRole(shown, role)!.name, shown.position);
  return (
    <Measured
      name="cap"
      title={`The soft cap at ${cap}`}
      lesson="It bends the largest logits most, so that no token can win by too much. Their order stays as it was."
      sources={{ before: own("uncapped_logits"), after: own("logits") }}
      results={["after"]}
    >
      {({ before: { values }, after }) => {
        const points = [["Largest", 1] as const, ["Smallest", -1] as const].map(([name, sign]) => {
          const id = indexOfLargest(values, (value) => sign * value);
          return { name, x: values[id], y: after.values[id] };
        });
        const reach = 2 * cap *
          Math.ceil(Math.max(1, ...points.map(({ x }) => Math.abs(x) / 2 / cap)));
        const x = upTo(2 * POINTS + 1).map((at) => reach * (at / POINTS - 1));
        return (
          <>
            <Plot
              name="cap"
              curve={{ x, y: x.map((own) => cap * Math.tanh(own / cap)) }}
              across={[-reach, reach]}
              up={[-cap, cap]}
              points={points}
            />
            <Facts facts={points.map((own) => [own.name, fromTo(own)])} />
          </>
        );
      }}
    </Measured>
  );
}
