/** What is said of each layer, in the 3D view's callouts and in the flat view. */

import { hasStep, parametersOf, towerOf } from "../../../model/parts.ts";
import { greatest } from "../../../basics/arrays.ts";
import { emsOf } from "../../../widgets/diagram/fit.ts";
import { counted, formatCount, formatShape } from "../../../basics/numbers.ts";
import { type Layer, opens, rowSize } from "../../../model/layers.ts";
import { formatFixed, formatRough, formatSmall } from "./figures.ts";
import { isOff, plateLive } from "./plates.ts";
import { routingNote } from "./routing.ts";
import type { Choice } from "./shapes.ts";
import { QUANTITIES } from "./slope.ts";
import {
  isSelected,
  keysOf,
  lineOf,
  type Options,
  quoted,
  type Recording,
  type Subject,
} from "./subject.ts";
import { answerCount } from "../../../model/task.ts";
import { answerWords } from "../../../model/roles/answers.ts";
import { floorOf, isPlain } from "./bars.ts";

/** The width, in pixels, that a caption has. */
const ROOM = 172;

export interface Caption {
  layer: Layer;
  title: string;
  /** Left out where it is the residual stream's, which the pipe gives. */
  shape?: string;
  notes: string[];
  parameters: string;
  selected: boolean;
  choice: Choice;
}

export const streamShape = ({ model, recording, stack }: Subject) =>
  formatShape([null, model.sizes.channel], recording?.tokens.length)
    .replace("T", towerOf(model, stack).is_source ? "S" : "T");

function shapeOf(layer: Layer, subject: Subject): string {
  const { model, recording } = subject;
  // A blueprint has T tokens, and S in the source.
  const tokens = recording ? lineOf(recording, layer).tokens.length : null;
  const noun = model.sizes.vocabulary ? "id" : "row";
  const [letter, length] = [layer.onSource ? "S" : "T", tokens ?? undefined];
  if (layer.kind === "tokens") return tokens ? counted(tokens, noun) : `${letter} ${noun}s`;
  if (layer.kind === "bars" && (recording?.top.length || !layer.panels.length)) {
    const [all, drawn = all] = [answerCount(model), recording?.top.length];
    return drawn < all
      ? `top ${drawn} of ${formatCount(all)}`
      : counted(all, answerWords(model).entry);
  }
  const { shape, axes } = layer.panels[0]?.part ?? { shape: [null, model.sizes.channel], axes: [] };
  if (!axes.includes("source")) return formatShape(shape, length).replaceAll("T", letter);
  const keys = recording ? formatCount(keysOf(recording).tokens.length) : "S";
  return `${formatShape(shape.slice(0, -1), length)}×${keys}`;
}

/** What the edits have done to a layer. */
function editsNote(layer: Layer, recording: Recording, { histogram }: Options) {
  const { off, before, rows } = recording;
  if (isOff(layer, recording)) return layer.blocks ? "some of it switched off" : "switched off";
  if (layer.kind === "attention" && off.heads.length + off.threads.length) {
    return [
      off.heads.length === 1
        ? `head ${off.heads[0]} off`
        : off.heads.length && `${off.heads.length} heads off`,
      off.threads.length && `${counted(off.threads.length, "thread")} cut`,
    ].filter(Boolean).join(", ");
  }
  if (layer.role === "units" && off.units.length) {
    return `${counted(off.units.length, "unit")} switched off`;
  }
  if (!before) return;
  if (layer.kind === "bars" && recording.top.length) {
    if (recording.top.some(isPlain)) return "figures: change";
    return histogram === "logits" ? "change in log-probability" : "figures: change in points";
  }
  const most = greatest(
    layer.panels.map(({ part }) => greatest(rows.get(part.name)?.values ?? [])),
  );
  if (!most) return;
  return layer.panels.some(({ part }) => part.axes.includes("vocabulary"))
    ? "change in log-probability"
    : `changed by up to ${formatRough(most)}`;
}

function slopeNote({ panels }: Layer, { slope, rows }: Recording) {
  const drawn = panels.flatMap(({ part }) => rows.get(part.name) ?? []);
  if (!slope || !drawn.length) return;
  const most = greatest(drawn.map(({ values }) => greatest(values)));
  return `${QUANTITIES[slope.quantity]} ${most ? `up to ${formatSmall(most)}` : "0"}`;
}

/** NaN and infinity are off every scale, so they are named. */
function brokenNote(layer: Layer, { rows, attention }: Recording) {
  if (layer.kind === "attention") {
    return attention.values.every(Number.isFinite) ? undefined : "NaN weights have no thread";
  }
  const broken = layer.panels.some(({ part }) => rows.get(part.name)?.finite === false);
  return broken ? "holds NaN or ∞" : undefined;
}

function noteOf(layer: Layer, { recording, model }: Subject, options: Options): string | undefined {
  const [first, second] = layer.panels.map(({ part }) => part);
  const only = recording && layer.panels.find((panel) => panel.only !== undefined)?.only;
  const broken = recording && brokenNote(layer, recording);
  if (broken) return broken;
  if (layer.kind === "shelf" && !recording?.slope) {
    const { expert, choice } = model.sizes;
    return recording ? routingNote(recording) : `any ${choice} of ${expert} for each token`;
  }
  const edited = recording && editsNote(layer, recording, options);
  if (edited) return edited;
  const sloped = recording && slopeNote(layer, recording);
  if (sloped) return sloped;
  if (typeof only === "number" && layer.kind !== "pins") {
    const tokens = new Set(layer.panels.flatMap(({ only }) => only ?? []));
    return `${
      [...tokens].map((token) => quoted(lineOf(recording!, layer), token)).join(" and ")
    } only`;
  }
  if (layer.role === "projections" && layer.slots === 3 && `${first.shape}` !== `${second.shape}`) {
    return `K and V: ${formatShape(second.shape, recording?.tokens.length)}`;
  }
  if (!recording) return;
  const { rows, position, top, sampling } = recording;
  const { columns, tokens } = lineOf(recording, layer);
  if (layer.kind === "tokens" && columns.length < tokens.length) {
    return `${columns.length} shown; // marks a gap`;
  }
  if (layer.kind === "attention" && recording.effect) {
    return `${recording.effect.values.some(Boolean) ? "" : "no "}effect on ${recording.goal}${
      hasStep(model, "head_layer") ? ", not exact" : ""
    }`;
  }
  if (layer.kind === "attention") {
    return tokens.length > 1
      ? `faint: other tokens, head ${recording.head}`
      : "one colour per head";
  }
  if (layer.kind === "bars" && recording.caveat) return recording.caveat;
  if (layer.kind === "bars" && options.histogram === "logits" && top.length) {
    return `bars rise from ${formatFixed(floorOf(top))}`;
  }
  if (layer.kind === "bars" && sampling) return sampling;
  if (
    layer.kind === "pins" && first.op === "activation" && rows.has(first.name) && !recording.before
  ) {
    const active = rows.get(first.name)!.values.filter((value) => value > 0).length;
    const share = `${formatCount(active)} of ${formatCount(rowSize(first))}`;
    const whose = `${share} active for ${quoted(recording, only ?? position)}`;
    return emsOf(whose) * 10.4 < ROOM ? whose : `${share} active`;
  }
}

export function parametersText({ parts }: Layer, format = formatCount): string {
  const count = parametersOf(parts);
  return count ? format(count) : parts.some(({ weights }) => weights.length) ? "tied" : "";
}

export function choiceOf(layer: Layer): Choice {
  if (opens(layer)) return { tower: opens(layer) };
  if (layer.blocks) return { block: layer.blocks.nearest };
  return layer.selects ? { part: layer.selects } : plateLive(layer, layer.panels[0]).choice;
}

export const subtotalOf = (group: Layer["group"], { layers }: Subject, format = formatCount) =>
  format(parametersOf(layers.flatMap((layer) => layer.group === group ? layer.parts : [])));

export function captionOf(layer: Layer, subject: Subject, options: Options): Caption {
  const { title } = layer;
  const [shape, parameters] = [shapeOf(layer, subject), parametersText(layer)];
  const selected = isSelected(layer, options.part);
  // While every layer may have a change or a gradient to report, that takes the place of its shape.
  const known = shape === streamShape(subject) ||
    !!(subject.recording?.before ?? subject.recording?.slope);
  const plain = known && !selected &&
    emsOf(title) * 12.4 + parameters.length * 6.5 + 6 < ROOM;
  const note = noteOf(layer, subject, options);
  return {
    layer,
    title,
    shape: plain ? undefined : shape,
    notes: [...layer.remarks ?? [], ...note ? [note] : []],
    parameters,
    selected,
    choice: choiceOf(layer),
  };
}
