/** A layer for each step of the model's tree, joined to the pipe as its parts meet the stream. */

import type { Label, ModelDescription, PartDescription } from "../../api/types.ts";
import { capitalised } from "../../basics/visible.ts";
import { sourceOf, type Stack, stepOf, sublayerOf, towerOf } from "../parts.ts";
import { PLATES } from "../roles/plates.ts";
import { isByKey, isStream, type Junction, type Kind, type Layer, rowSize } from "../layers.ts";

/** Up to this width, and these many MLP units and words, every number can be printed. */
const PRINTABLE = { width: 8, others: 32 };
const MOST_PANELS = 3;

export interface Tower {
  model: ModelDescription;
  stack: Stack;
}

/** A layer that is no step, or the start of one that is. */
export function plainLayer(
  { model, stack }: Tower,
  { name, role, title }: Label,
  kind: Kind = "plate",
): Layer {
  const { channel, unit, vocabulary = 0 } = model.sizes;
  const printed = channel <= PRINTABLE.width && Math.max(unit, vocabulary) <= PRINTABLE.others;
  const place = { slots: 1, inBlock: false, stack, onSource: towerOf(model, stack).is_source };
  return { key: name, step: name, role, kind, title, parts: [], panels: [], printed, ...place };
}

export function panelsOf(parts: PartDescription[], letters: string[] = []) {
  const widest = Math.max(...parts.map(rowSize));
  return parts.map((part, slot) => (
    { part, letter: letters[slot], breadth: rowSize(part) / widest }
  ));
}

/** What the step gives to later ones, of that which has a row for each token. */
const resultsOf = (parts: PartDescription[]) =>
  parts.filter((part) =>
    !parts.some(({ reads }) => reads.includes(part.name)) &&
    (part.shape.length > 1 && part.shape.lastIndexOf(null) === 0 || isByKey(part))
  ).slice(-MOST_PANELS);

function junctionOf(model: ModelDescription, parts: PartDescription[]): Junction | undefined {
  const writer = parts.findLast(({ junction }) => junction === "adds" || junction === "lies_on");
  if (!writer) return parts.some((one) => one.junction === "reads") ? { kind: "read" } : undefined;
  const sum = model.parts.find((one) => isStream(one) && one.reads.includes(writer.name))!;
  if (writer.junction === "lies_on") return { kind: "norm", stream: sum.name };
  if (writer.block === null && sum.reads[0] === writer.name) {
    return { kind: "start", stream: writer.name };
  }
  // In a parallel block, attention has no addition of its own.
  return sum.reads.at(-1) === writer.name ? { kind: "add", stream: sum.name } : { kind: "bypass" };
}

function stepLayer(tower: Tower, step: Label, parts: PartDescription[]): Layer {
  const { model } = tower;
  const { kind, title, shows, letters, slots, remarks } = PLATES[step.role] ?? {};
  // Where a write is scaled, the plate shows what reaches the stream.
  const scaled = parts.filter(({ role }) => role === "scaled_write");
  const shown = scaled.length
    ? scaled
    : shows?.flatMap((role) => parts.filter((one) => one.role === role)) ?? resultsOf(parts);
  const [first = parts[0], second] = shown;
  const layer = plainLayer(tower, step, kind);
  const junction = junctionOf(model, parts);
  const sublayer = sublayerOf(model, first);
  // A gate is a bank of units in its own right. Pins would hide printed numbers.
  if (first.role === "gate") layer.kind = "pins";
  if (layer.kind === "pins" && layer.printed) layer.kind = "plate";
  return {
    ...layer,
    key: first.short,
    title: title?.(first, model) || step.title,
    parts,
    panels: panelsOf(shown, second && letters),
    slots: slots ?? (shown.length || 1),
    inBlock: first.block !== null,
    group: kind === "norm" ? undefined : sublayer?.title,
    cross: sublayer?.role === "cross_attention",
    selects: shown.length ? undefined : first.short,
    junction,
    remarks: [
      ...remarks?.(model, first) ?? [],
      junction?.kind === "bypass" && "added with the MLP’s output",
    ].filter((remark) => typeof remark === "string"),
  };
}

/** The heads' mixes have a plate only while they, or the heads' writes, are `traced`. */
export function stepLayers(tower: Tower, parts: PartDescription[], traced: string[] = []): Layer[] {
  const mixing = parts.filter(({ name, role }) =>
    (role === "mix" || role === "head_write") && traced.includes(name)
  );
  const labelOf = (part: PartDescription): Label =>
    part.role === "mix" && mixing.some(({ sublayer }) => sublayer === part.sublayer)
      ? { name: part.short, role: part.role, title: part.title }
      : stepOf(tower.model, part);
  const steps = new Map<string, PartDescription[]>();
  for (const part of parts) {
    const { name, role } = labelOf(part);
    if (PLATES[role] !== null) steps.set(name, [...steps.get(name) ?? [], part]);
  }
  return [...steps.values()].map((own) => stepLayer(tower, labelOf(own[0]), own));
}

/** Cross-attention's keys and values are made from the source, so they stand on its tower. */
export function parted(model: ModelDescription, layer: Layer): Layer[] {
  if (!layer.cross) return [layer];
  const aside = { aside: true, stack: sourceOf(model)!.name, onSource: true, junction: undefined };
  if (layer.kind === "attention") {
    const posts = { key: "source", step: "source", role: "source", title: "Source" };
    return [
      { ...layer, ...aside, ...posts, kind: "source", parts: [], panels: [], remarks: [] },
      layer,
    ];
  }
  if (new Set(layer.panels.map(({ part }) => part.on_source)).size < 2) return [layer];
  const [own, other] = [false, true].map((side): Layer => {
    const panels = layer.panels.filter(({ part }) => part.on_source === side);
    const title = capitalised(panels.map(({ part }) => part.title.toLowerCase()).join(", "));
    const parts = layer.parts.filter((part) => part.on_source === side);
    return { ...layer, title, parts, panels, slots: panels.length };
  });
  const remarks = [`from the ${aside.stack}’s output`];
  return [own, { ...other, ...aside, key: other.panels[0].part.short, remarks }];
}

/** Every attention but the `opened` one becomes a single plate, which shows what it writes. */
export function folded(layers: Layer[], opened: string): Layer[] {
  return layers.flatMap((layer) => {
    const group = layers.filter((one) => layer.group && one.group === layer.group);
    const pattern = group.find(({ kind }) => kind === "attention")?.panels[0].part;
    if (layer.kind === "router" || layer.kind === "shelf") {
      return { ...layer, spacious: layer.parts[0].sublayer === opened };
    }
    if (!pattern || pattern.sublayer === opened) return layer;
    if (layer !== group.at(-1)) return [];
    return {
      ...layer,
      title: layer.group!,
      parts: group.flatMap(({ parts }) => parts),
      group: undefined,
      folded: true,
      selects: pattern.short,
      remarks: ["folded: click to open"],
    };
  });
}
