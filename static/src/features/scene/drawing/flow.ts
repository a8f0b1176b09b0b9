/** A pass that is under way: what it has yet to reach is left empty. */

import type { Flow } from "../../../selection/scene.ts";
import type { Subject } from "./subject.ts";

export function asFarAs(subject: Subject, { upward, front }: Flow): Subject {
  const { model, recording, layers } = subject;
  if (!recording) return subject;
  const order = new Map(model.parts.map(({ name }, at) => [name, at]));
  const isReached = (name: string) =>
    upward ? order.get(name)! <= order.get(front)! : order.get(name)! >= order.get(front)!;
  // The way back leaves the threads and the bars as the way up made them.
  const awaits = (kind: string) =>
    upward &&
    layers.some((layer) =>
      layer.kind === kind && layer.parts.every(({ name }) => !isReached(name))
    );
  return {
    ...subject,
    recording: {
      ...recording,
      rows: new Map([...recording.rows].filter(([name]) => isReached(name))),
      dry: [...recording.stream.keys()].filter((name) => !isReached(name)),
      top: awaits("bars") ? [] : recording.top,
      unreached: awaits("attention"),
    },
  };
}
