import { askServer } from "../../api/client.ts";
import type { Activation } from "../../model/activations.ts";
import { useLoaded } from "../data/loaded.ts";
import { type CurvePoint, Plot } from "./plot.tsx";

/** An activation function as the engine computes it, with points on it. The first is marked. */
export function Curve({ name, points }: { name: Activation; points: CurvePoint[] }) {
  const reach = 2 * Math.ceil(Math.max(4, ...points.map(({ x }) => Math.abs(x))) / 2);
  const load = (abort?: AbortSignal) => askServer("activations/{name}", { name, reach }, abort);
  const curve = useLoaded({ curve: { path: `${name} ${reach}`, load } })?.curve;
  return (
    <Plot
      {...{ name, curve, points }}
      across={[-reach, reach]}
      up={[0, reach]}
      remark={name === "relu" ? "shut below 0" : "nearly shut below 0"}
    />
  );
}
