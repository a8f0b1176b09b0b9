/** Which layer, and which cell of it, stands for each cell of a trace. */

import { isMasked } from "../../../model/parts.ts";
import type { ModelDescription, PartDescription, Schemas } from "../../../api/types.ts";
import type { Cell, Point } from "../../../model/cells.ts";
import { isByKey, isStream, type Layer, type Panel } from "../../../model/layers.ts";
import { layersOf, type Place } from "../../../model/plan/towers.ts";

/** More threads than this could not be told apart. */
export const MOST_TERMS = 12;
/** Room for the threads over a layer of sources, and for their tags under it. */
const CLEARANCE = { threads: 52, tags: 24 };

export interface Site extends Cell {
  /** Its place on each axis. Empty for a weight. */
  at: Point;
  /** Whether its token, and its key, are of the other tower's sequence. */
  across: { token: boolean; key: boolean };
  layer: Layer;
  panel?: Panel;
  /** The stretch of the pipe that it lies on. */
  stream?: string;
  /** Into the token's row on that panel or stretch. */
  offset?: number;
}

export interface Valued extends Site {
  value: number;
}

interface Term {
  /** Its place in the explanation. */
  rank: number;
  value: number;
  sources: Valued[];
}

export interface Trace {
  cell: Valued;
  terms: Term[];
  /** The step that the walk came from. */
  previous?: Site;
}

function onPanel(part: PartDescription, at: Point, layers: Layer[], layer: Layer, source: boolean) {
  const mixes = layers.find(({ role }) => role === "mix");
  // As sources, the heads' writes to one channel differ only by their head.
  if (source && mixes && part.role === "head_write" && mixes.group === layer.group) {
    const [panel] = mixes.panels;
    return { layer: mixes, panel, offset: Math.floor((at.head + 0.5) * panel.part.shape[2]!) };
  }
  const panel = layer.panels.find((one) => one.part === part) ?? layer.panels[0];
  const { axes, shape } = panel.part;
  // Each chosen expert has a patch of its own.
  if (layer.kind === "shelf") return { layer, panel, offset: at.unit };
  if (isByKey(panel.part)) return { layer, panel, offset: at.head };
  // A folded attention's plate shows its output, which has no cell for its other parts.
  if (layer.folded && panel.part !== part) return { layer };
  const offset = axes.slice(1).reduce((flat, axis, rank) => flat * shape[rank + 1]! + at[axis], 0);
  return { layer, panel, offset: Number.isNaN(offset) ? undefined : offset };
}

function siteOf(cell: Cell, { parts }: ModelDescription, layers: Layer[], source = false) {
  const { name, index } = cell;
  const part = parts.find((one) => one.name === name);
  // A weight is no source to light: every term has one. Traced, it marks the part that it makes.
  const owner = part ??
    parts.find(({ weights }) => !source && weights.some((w) => w.name === name));
  if (!owner) return;
  const at: Point = Object.fromEntries(part?.axes.map((axis, rank) => [axis, index[rank]]) ?? []);
  if (at.source !== undefined) at.key = at.source;
  const aside = layers.find(({ aside }) => aside);
  const token = !!aside && owner.on_source === aside.onSource;
  const across = { token, key: token || at.source !== undefined };
  const holder =
    layers.find(({ aside, panels }) => aside && panels.some((one) => one.part === owner)) ??
      layers.find((layer) =>
        "choice" in at && layer.kind === "shelf" && owner.block === layer.parts[0].block
      ) ??
      layers.find((layer) => layer.parts.includes(owner));
  if (part && isStream(part) && !token) {
    // Without a position table, the first block's input is the embedding itself.
    const layer = layers.find(({ junction }) => junction?.stream === name) ??
      (holder ? null : layers.find(({ junction }) => junction)!);
    if (layer) {
      return { name, index, at, across, layer, stream: layer.junction!.stream, offset: at.channel };
    }
  }
  const layer = holder ?? (source ? undefined : layers.find(({ role }) => role === "rotation"));
  if (!layer) return;
  const plated = part && holder && !["slab", "attention", "bars"].includes(layer.kind);
  return {
    name,
    index,
    at,
    across,
    layer,
    ...plated && onPanel(part, at, layers, layer, source),
  } as Site;
}

/** Spreads a token's row over the plate that holds its sources, and has the others stand back. */
function focusedOn(layers: Layer[], { cell, terms }: Trace): Layer[] {
  const sources = terms.flatMap((term) => term.sources).filter(({ stream }) => !stream);
  const count = (layer?: Layer) => sources.filter((site) => site.layer === layer).length;
  const highest = layers.findLast((layer) => count(layer) > 2);
  return layers.map((layer, level) => {
    const panels = layer.panels.map((panel) => {
      const here = [cell, ...sources].filter((site) => site.panel === panel);
      const tokens = new Set(here.map(({ at }) => at.token));
      const spread = tokens.size === 1 && !isByKey(panel.part) && !layer.printed &&
        layer.kind !== "shelf" &&
        (here.length > 2 || layer.kind === "pins");
      return spread ? { ...panel, only: here[0].at.token } : panel;
    });
    const tagged = count(layers[level + 1]) > 2 || (layer === cell.layer && layer.kind !== "pins");
    const threaded = layer === highest || (layer === cell.layer && layer.kind === "attention");
    const clearance = layer.spacious
      ? 0
      : threaded
      ? CLEARANCE.threads
      : tagged
      ? CLEARANCE.tags
      : 0;
    const lit = count(layer) > 0 && !/pins|attention|shelf/.test(layer.kind);
    return { ...layer, panels, clearance, dim: !lit };
  });
}

/** A block's layers, and the trace on them if there is one. */
export function planOf(
  model: ModelDescription,
  place: Place,
  explained: Pick<Schemas["Explanation"], "name" | "index" | "value" | "terms"> | null,
  from?: Cell,
): { layers: Layer[]; trace: Trace | null } {
  if (!explained) return { layers: layersOf(model, place), trace: null };
  const names = [explained, ...explained.terms.flatMap(({ factors }) => factors)];
  const layers = layersOf(model, place, names.map(({ name }) => name));
  const site = siteOf(explained, model, layers);
  if (!site) return { layers, trace: null };
  // JSON has `null` for whatever is not finite.
  const terms = explained.terms.map(({ value, factors }, rank): Term => {
    const cells = new Map(factors.map((factor) => [`${factor.name} ${factor.index}`, factor]));
    const sources = [...cells.values()].flatMap(({ name, index, value }) => {
      const source = index && siteOf({ name, index }, model, layers, true);
      return source ? { ...source, value: value ?? NaN } : [];
    });
    // An expert's weight and its output lie on the same spot, so the output stands for both.
    const shelved = sources.every(({ layer }) => layer.kind === "shelf") &&
      new Set(sources.map(({ at }) => Object.keys(at).length)).size > 1;
    return { rank, value: value ?? NaN, sources: shelved ? sources.slice(-1) : sources };
  }).filter(({ sources }) => sources.length).slice(0, MOST_TERMS);
  const { mask = null } = model.parts.find(({ name }) => name === site.name) ?? {};
  const masked = isMasked(mask, site.at.token, site.at.key);
  const cell = { ...site, value: explained.value ?? (masked ? -Infinity : NaN) };
  const trace = { cell, terms, previous: from && siteOf(from, model, layers) };
  return { layers: focusedOn(layers, trace), trace };
}

/** The tokens that a trace touches in each tower, the nearest to its cell first. */
export function tokensOf(trace: Trace | null) {
  const { cell, terms = [], previous } = trace ?? {};
  const sites = [cell, ...terms.flatMap(({ sources }) => sources), previous].filter((site) =>
    !!site
  );
  const [own, other] = [false, true].map((side) =>
    sites.flatMap(({ at, across }) =>
      (["token", "key"] as const).flatMap((axis) => across[axis] === side ? at[axis] ?? [] : [])
    )
  );
  return { own, other };
}
