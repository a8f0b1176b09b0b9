import { askServer } from "../../api/client.ts";
import type { Activation } from "../../model/activations.ts";
import { useLoaded } from "../data/loaded.ts";
import { type CurvePoint, Plot } from "./plot.tsx";

/** An activation function as the engine computes it, with points on it. The first is marked. */
export function Curve({ name, points }: { name: Activation; points: CurvePoint[] }) {
  const reach = 2 * Math.ceil(Math.max(4, ...points.map(({ x }) => Math.abs(x))) / 2);
  const load = (abort?: AbortSignal) => askServer("activations/{name}", { name, reach }, abort);
  const loaded = useLoaded({ curve: { path: `${name} ${reach}`, load } })?.curve;
  // A lesson's file may answer with a wider one.
  const within = (_: number, at: number) => Math.abs(loaded!.x[at]) <= reach;
  const curve = loaded && { x: loaded.x.filter(within), y: loaded.y.filter(within) };
  return (
    <Plot
      {...{ name, curve, points }}
      across={[-reach, reach]}
      up={[0, reach]}
      remark={name === "relu" ? "shut below 0" : "nearly shut below 0"}
    />
  );
}
