/** Which layer takes the stage for a part, and which few stand with it. */

import type { PartDescription } from "../../../api/types.ts";
import {
  isByKey,
  isStream,
  type Layer,
  loneToken,
  opens,
  type Panel,
} from "../../../model/layers.ts";
import { findPart, partsAt } from "../../../model/parts.ts";
import { partOrKin } from "../../../model/roles/about.ts";
import { isSelected, type Subject } from "../drawing/subject.ts";

export interface Member {
  layer: Layer;
  panel: Panel;
}

/** A stretch of the pipe: the tensor that it carries, from this layer up. */
export interface Stretch {
  layer: Layer;
  tensor: string;
}

export interface Cast {
  act: "attention" | "answers" | "experts" | "stream" | "write" | "bias" | "vector" | "empty";
  part: PartDescription;
  /** The opened tower's layers, from the bottom. */
  tower: Layer[];
  lead: Layer;
  panel?: Panel;
  /** The plates under the lead's deck. */
  plates: Member[];
  stretches: Stretch[];
}

const membersOf = (layer: Layer): Member[] => layer.panels.map((panel) => ({ layer, panel }));

/** A part with no plate of its own, such as the sines, is stood for by the first that reads it. */
function layerFor(part: PartDescription, subject: Subject): Layer | undefined {
  const { model, stack, block, layers } = subject;
  const reader = partsAt(model, stack, block).find(({ reads }) => reads.includes(part.name));
  return layers.findLast((layer) => layer.kind === "bars" && layer.selects === part.short) ??
    layers.find((layer) => isSelected(layer, part.short)) ??
    (reader && layerFor(reader, subject));
}

export function castFor(subject: Subject, short: string): Cast {
  const { model, stack, block, layers } = subject;
  const tower = layers.filter(({ aside }) => !aside);
  const part = findPart(model, stack, block, short) ?? partOrKin(subject, short) ??
    tower.find(({ inBlock, panels }) => inBlock && panels.length)!.panels[0].part;
  const stretches = tower.flatMap((layer) =>
    layer.junction?.stream ? { layer, tensor: layer.junction.stream } : []
  );
  // The first block's input is the last sum before it.
  const stretch = isStream(part) && (stretches.find(({ tensor }) => tensor === part.name) ??
    (part.sublayer ? null : stretches.findLast(({ layer }) => !layer.inBlock && !layer.blocks)));
  const lead = stretch ? stretch.layer : layerFor(part, subject) ?? tower.at(-1)!;
  const panel = lead.panels.find((one) => one.part === part) ?? lead.panels.at(-1);
  const cast = (act: Cast["act"], plates: Member[] = []): Cast => (
    { act, part, tower, lead, panel, plates, stretches }
  );
  if (stretch) return cast("stream");

  const byToken = ({ layer, panel }: Member) => loneToken(layer, panel, 0) === null;
  const under = tower.slice(0, tower.indexOf(lead)).flatMap(membersOf).filter(byToken).slice(-1);
  // Cross-attention's keys and values stand on the other tower.
  const ofStep = (step?: string) =>
    layers.filter((layer) => layer.step === step && !opens(layer))
      .flatMap(membersOf);
  if (lead.kind === "attention") {
    return cast("attention", ofStep(tower.find(({ kind }) => kind === "heads")?.step));
  }
  if (lead.kind === "router" || lead.kind === "shelf") {
    return cast("experts", membersOf(tower.find(({ kind }) => kind === "router")!));
  }
  if (lead.kind === "bars" || panel?.part.axes.includes("vocabulary")) {
    const source = tower.flatMap(membersOf).findLast(({ panel }) =>
      !panel.part.axes.includes("vocabulary")
    )!;
    return cast("answers", [source]);
  }
  if (!panel) return cast("empty");
  if (isByKey(panel.part)) return cast("bias");
  const own = lead.kind === "heads" ? ofStep(lead.step) : [{ layer: lead, panel }].filter(byToken);
  const adds = lead.junction?.kind === "add";
  return cast(adds ? "write" : "vector", own.length ? own : under);
}
