/** The slices of a run that the stage shows: first what the threads need, and then the rest. */

import { askRun, fetchCarried, fetchTensor, type Slice } from "../api/client.ts";
import type { PartDescription } from "../api/types.ts";
import type { sampling } from "../state/selection.ts";
import type { Shown } from "../state/shown.ts";
import { type Contents, type Looks, rangeOf, type Rows } from "./drawing/subject.ts";
import { windowOn } from "./drawing/threads.ts";
import { capacityFor } from "./plan/columns.ts";
import { followsOneToken, type Layer, rowSize } from "./plan/layers.ts";

const BARS = 12;
/** From afar a plate has room for fewer cells than this. */
const ENOUGH_VALUES = 2000;

type Sampling = ReturnType<typeof sampling>;

/** Sorting is the costly step, and the client's cache gives the same buffer back. */
const scales = new WeakMap<ArrayBufferLike, Pick<Rows, "centre" | "range">>();

function scaleOf(values: Float32Array, rows: number, centred: boolean) {
  if (!scales.has(values.buffer)) {
    const centre = centred ? values.reduce((sum, value) => sum + value, 0) / values.length : 0;
    const range = rangeOf(values.map((value) => value - centre), rows);
    scales.set(values.buffer, { centre, range });
  }
  return scales.get(values.buffer)!;
}

/** The longest stride along a part's last axis that leaves enough, and treats its heads alike. */
function strideFor(part: PartDescription, rows: number): number {
  const even = (step: number) => part.shape.length === 2 || part.shape.at(-1)! % step === 0;
  const enough = (step: number) => rowSize(part) * rows / step >= ENOUGH_VALUES;
  return [32, 16, 8, 4, 2].find((step) => even(step) && enough(step)) ?? 1;
}

const inWords = ({ temperature, top_k, top_p }: Sampling) =>
  [
    temperature !== 1 && `temp. ${temperature}`,
    top_k && `top-k ${top_k}`,
    top_p !== 1 && `top-p ${top_p}`,
  ].filter(Boolean).join(", ");

export async function loadLooks(
  now: Shown,
  { weighted, room }: { weighted: boolean; room: number },
  abort: AbortSignal,
): Promise<Looks | null> {
  const { run, block, position, head, attention } = now;
  if (!run || !attention) return null;
  const { tokens } = run;
  const carried = weighted ? await fetchCarried(run, block, {}, abort) : null;
  const capacity = capacityFor(tokens.map((token) => token.text), room);
  const { columns, gaps } = windowOn({ attention, carried }, position, head, capacity);
  const positions = columns.map((column) => column.position);
  const pattern = await fetchTensor(run, `blocks.${block}.attn.pattern`, { positions }, abort);
  return { tokens, position, head, columns, gaps, attention, pattern, carried };
}

/** Unless `near`, a plate gets no more values than it can show. */
export async function loadContents(
  now: Shown,
  layers: Layer[],
  { columns, position }: Looks,
  { near, room, settings }: { near: boolean; room: number; settings: Sampling },
  abort: AbortSignal,
): Promise<Contents> {
  const run = now.run!;
  const positions = columns.map((column) => column.position);

  async function read(name: string, slice: Slice, step = 1, centred = false) {
    const { values } = await fetchTensor(run, name, slice, abort);
    const scale = scaleOf(values, slice.positions?.length ?? 1, centred);
    return [name, { values, step, ...scale }] as const;
  }

  function readPanel(layer: Layer, part: PartDescription) {
    const lone = followsOneToken(layer);
    const step = near || layer.kind === "pins" ? 1 : strideFor(part, lone ? 1 : positions.length);
    const index = `${lone ? position : ":"},${":,".repeat(part.shape.length - 2)}::${step}`;
    // Adding a constant to every logit changes nothing, so zero is no landmark among them.
    const centred = part.axes.includes("vocabulary");
    return read(part.name, lone ? { index } : { index, positions }, step, centred);
  }

  const plates = layers.filter(({ kind }) => kind !== "attention" && kind !== "bars");
  const streams = layers.flatMap(({ junction }) => junction?.stream ?? []);
  const [top, rows, stream] = await Promise.all([
    askRun(run, "top", { position, count: BARS * Math.min(room, 1), ...settings }, abort),
    Promise.all(plates.flatMap((layer) => layer.panels.map(({ part }) => readPanel(layer, part)))),
    Promise.all(streams.map((name) => read(name, { index: `${position}` }))),
  ]);
  return { rows: new Map(rows), stream: new Map(stream), top, sampling: inWords(settings) };
}
