/** The slices of a run that the stage shows, fetched together so that it never mixes two runs. */

import { fetchTensor, fetchTop, type Slice } from "../api/client.ts";

import { resource } from "../state/resource.ts";
import { temperature } from "../state/selection.ts";
import { type Shown, shown } from "../state/shown.ts";
import { rangeOf, type Rows, type Subject } from "./drawing/subject.ts";
import { capacityFor, chooseColumns, spaceColumns } from "./plan/columns.ts";
import { followsOneToken, type Layer, layersOf } from "./plan/layers.ts";

const BARS = 12;

/** Sorting is the costly step, and the client's cache gives the same buffer back. */
const scales = new WeakMap<ArrayBufferLike, Omit<Rows, "values">>();

function scaled(values: Float32Array, rows: number, centred: boolean): Rows {
  if (!scales.has(values.buffer)) {
    const centre = centred ? values.reduce((sum, value) => sum + value, 0) / values.length : 0;
    const range = rangeOf(values.map((value) => value - centre), rows);
    scales.set(values.buffer, { centre, range });
  }
  return { values, ...scales.get(values.buffer)! };
}

async function load(now: Shown, temperature: number, abort: AbortSignal): Promise<Subject> {
  const { model, run, block, position, head, attention } = now;
  const layers = layersOf(model, block);
  if (!run || !attention) return { source: now, model, block, layers, recording: null };

  const capacity = capacityFor(run.tokens.map((token) => token.text));
  const positions = chooseColumns(attention, position, head, capacity);
  const followed = { index: `${position}` };
  const read = async (name: string, slice: Slice, centred = false) =>
    [
      name,
      scaled(
        (await fetchTensor(run, name, slice, abort)).values,
        slice.positions?.length ?? 1,
        centred,
      ),
    ] as const;
  const readPanels = (layer: Layer) =>
    layer.kind === "attention" || layer.kind === "bars" ? [] : layer.panels.map(({ part }) =>
      // Adding a constant to every logit changes nothing, so zero is no landmark among them.
      read(
        part.name,
        followsOneToken(layer) ? followed : { positions },
        part.axes.includes("vocabulary"),
      )
    );
  const streams = layers.flatMap(({ junction }) => junction?.stream ?? []);

  const [rows, stream, pattern, top] = await Promise.all([
    Promise.all(layers.flatMap(readPanels)),
    Promise.all(streams.map((name) => read(name, followed))),
    fetchTensor(run, `blocks.${block}.attn.pattern`, { index: `${head},:,:`, positions }, abort),
    fetchTop(run, position, BARS, temperature, abort),
  ]);
  const recording = {
    tokens: run.tokens,
    position,
    head,
    temperature,
    ...spaceColumns(positions, run.tokens.length),
    rows: new Map(rows),
    stream: new Map(stream),
    attention,
    pattern,
    top,
  };
  return { source: now, model, block, layers, recording };
}

export const subject = resource((abort) =>
  shown.value && load(shown.value, temperature.value, abort)
);
