/** Where a walk begins. */

import { batch } from "@preact/signals";
import { fetchTensor } from "../../api/client.ts";
import { sharedHead } from "../../model/parts.ts";
import type { PartDescription } from "../../api/types.ts";
import { indexOfLargest, peak, unravel } from "../../basics/arrays.ts";
import { type Live, mode, pairedKey, traceView } from "../inspector.ts";
import { within } from "../choose.ts";
import { describe, type Point } from "../../model/cells.ts";
import { startTrace, steps } from "./state.ts";

/** Traces a cell of the slice `name[...lead]`, given its place in that slice laid flat. */
export function tracer({ run }: Live, name: string, ...lead: number[]) {
  const shape = run.tensors[name].slice(lead.length);
  return (place = 0) => startTrace(name, [...lead, ...unravel(place, shape)]);
}

/** The axes that the selection fixes. */
export function selectedPoint(shown: Live, { on_source }: PartDescription): Point {
  const { model, run, tower, position, head } = shown;
  // A part may run over the other sequence than the followed one.
  const other = on_source ? within(pairedKey.value ?? 0, run.source.length) : run.tokens.length - 1;
  const token = on_source === tower.is_source ? position : other;
  return { token, head, kv_head: sharedHead(model, head) };
}

/** Trace a part's most telling cell for the followed token and the selected head. */
export async function traceLargest(shown: Live, part: PartDescription): Promise<void> {
  const [{ name, axes }, selected] = [part, selectedPoint(shown, part)];
  const free = axes.findIndex((axis) => !(axis in selected));
  const lead = axes.slice(0, free < 0 ? undefined : free).map((axis) => selected[axis]);
  const { values } = await fetchTensor(shown.run, name, { index: lead.join() });
  // Among rivals the winner matters, and elsewhere the largest of either sign.
  const rivals = ["key", "source", "expert", "vocabulary", "label"].includes(axes.at(-1)!);

  tracer(shown, name, ...lead)(rivals ? indexOfLargest(values) : peak(values));
}

/** Go on with a walk that ends in this part, or start one there. */
export async function openTrace(shown: Live, part: PartDescription): Promise<void> {
  const here = steps.value.slice(-2)
    .some(({ name }) => describe(shown.model, shown.run, name)!.part === part);
  if (!here) return await traceLargest(shown, part);
  batch(() => ([mode.value, traceView.value] = ["trace", "cell"]));
}
