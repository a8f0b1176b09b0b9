/** What each callout says, and where it stands beside the camera's picture. */

import { MathUtils } from "three";
import { counted, formatCompact, formatCount, formatShape } from "../../text/numbers.ts";
import { type Camera, inView, type Point, project, slopeOf } from "../plan/camera.ts";
import { type Layer, parametersOf, shortName } from "../plan/layers.ts";
import type { Layout, Placed } from "../plan/layout.ts";
import { spread } from "../plan/spread.ts";
import { formatFixed } from "./bars.ts";
import { type Choice, point, RIM } from "./shapes.ts";
import { isSelected, type Options, quoted, type Subject } from "./subject.ts";

export const LINE = 15;
export const HEADING = 21;
/** The column's own heading, and the legend under it. */
const INSET = { top: 34, bottom: 62 };
/** How far short of the callouts a leader's dot stays, when the plate runs out of view. */
const LEADER = 40;

export interface Callout {
  layer: Layer;
  title: string;
  /** Left out where the column is short of room. */
  shape?: string;
  note?: string;
  parameters: string;
  /** A subtotal, over the first callout of its group. */
  heading?: { title: string; parameters: string };
  selected: boolean;
  choice: Choice;
  /** Where its leader starts, and where that leaves the layer. */
  dot: Point;
  anchor: Point;
  top: number;
  height: number;
}

function shapeOf(layer: Layer, { model, recording }: Subject): string {
  const tokens = recording?.tokens.length;
  if (layer.kind === "tokens") return tokens ? counted(tokens, "id") : "T ids";
  if (layer.kind === "slab") return formatShape([null, model.spec.width], tokens);
  if (layer.kind === "bars" && recording) {
    return `top ${recording.top.length} of ${formatCount(model.spec.vocabulary)}`;
  }
  return formatShape(layer.panels[0].part.shape, tokens);
}

function noteOf(layer: Layer, { model, recording }: Subject, options: Options): string | undefined {
  const [first, second] = layer.panels.map(({ part }) => part);
  if (layer.key === "attn.q" && `${first.shape}` !== `${second.shape}`) {
    return `K and V: ${formatShape(second.shape, recording?.tokens.length)}`;
  }
  if (!recording) return;
  const { columns, tokens, rows, position, top, temperature } = recording;
  if (layer.kind === "tokens" && columns.length < tokens.length) {
    return `${columns.length} shown; // marks a gap`;
  }
  if (layer.kind === "attention") {
    return tokens.length > 1
      ? `faint: other tokens, head ${recording.head}`
      : "one colour per head";
  }
  if (layer.kind === "bars" && options.histogram === "logits") {
    return `bars rise from ${formatFixed(top.at(-1)!.logit)}`;
  }
  if (layer.kind === "bars" && temperature !== 1) return `at temperature ${temperature}`;
  if (layer.kind === "pins" && first.op === "activation") {
    const active = rows.get(first.name)!.values.filter((value) => value > 0).length;
    const share = `${formatCount(active)} of ${formatCount(model.spec.units)}`;
    return `${share} active for ${quoted(recording, position)}`;
  }
}

function parametersText({ parts }: Layer, format = formatCount): string {
  const count = parametersOf(parts);
  return count ? format(count) : parts.some(({ weights }) => weights.length) ? "tied" : "";
}

/** The layer's right end, or else where it leaves the view. `null` if it is out of view. */
function anchorOf({ layer, box, plates }: Placed, camera: Camera, closed: number) {
  const { max } = box;
  const y = MathUtils.lerp(max.y - 2, (box.min.y + max.y) / 2, closed);
  const inset = layer.kind === "tokens" ? RIM : 0;
  const end = project(camera, point(max.x - inset, y, max.z * closed));
  const x = Math.min(end.x, camera.width - LEADER);
  const level = end.y + (x - end.x) * slopeOf(camera);
  const reach = max.z * camera.scale * camera.toward.y / camera.right.x;
  const start = project(camera, point(box.min.x, y));
  if (x < 0 || start.x > x || level + reach < 0 || level - reach > camera.height) return null;
  const anchor = { x, y: MathUtils.clamp(level, 8, camera.height - 8) };
  const last = project(camera, point(plates.at(-1)?.box.max.x ?? max.x, y, max.z * closed));
  return { anchor, dot: last.x < x && inView(camera, last) ? last : anchor };
}

export function calloutsOf(
  subject: Subject,
  layout: Layout,
  camera: Camera,
  options: Options,
): Callout[] {
  const seen = layout.placed.toReversed().flatMap((placed) => {
    const ends = anchorOf(placed, camera, layout.closed);
    return ends ? { layer: placed.layer, ...ends } : [];
  });
  const full = seen.map(({ layer, anchor, dot }, index) => {
    const members = subject.layers.filter(({ group }) => group === layer.group);
    const leads = layer.group && layer.group !== seen[index - 1]?.layer.group;
    const subtotal = () => formatCount(parametersOf(members.flatMap(({ parts }) => parts)));
    return {
      layer,
      anchor,
      dot,
      title: layer.title,
      shape: shapeOf(layer, subject) as string | undefined,
      note: noteOf(layer, subject, options),
      parameters: parametersText(layer),
      heading: leads ? { title: layer.group!, parameters: subtotal() } : undefined,
      selected: isSelected(layer, options.part),
      choice: layer.blocks
        ? { block: layer.blocks.nearest }
        : { part: shortName(layer.panels[0]?.part.name ?? "embed") },
    };
  });

  // Short of room, the space between callouts goes first, then the shapes, then the notes.
  const oneLine = (one: typeof full[0]) => ({
    ...one,
    shape: undefined,
    parameters: parametersText(one.layer, formatCompact),
  });
  const brief = full.map((one) => one.selected ? one : oneLine(one));
  const bare = full.map((one) => ({ ...oneLine(one), note: undefined }));
  const heightOf = ({ heading, shape, note }: typeof full[0]) =>
    (heading ? HEADING : 0) + LINE * (1 + (shape ? 1 : 0) + (note ? 1 : 0));
  const room = camera.height - INSET.top - INSET.bottom;
  const spare = (callouts: typeof full) =>
    (room - callouts.reduce((sum, one) => sum + heightOf(one), 0)) / callouts.length;
  const chosen = [full, brief].find((callouts) => spare(callouts) >= 3) ?? bare;
  const space = MathUtils.clamp(spare(chosen), 0, 7);

  const wishes = chosen.map((one) => ({
    top: one.anchor.y - LINE / 2 - (one.heading ? HEADING : 0),
    height: heightOf(one) + space,
  }));
  return spread(wishes, INSET.top, INSET.top + room)
    .map((top, index) => ({ ...chosen[index], top, height: heightOf(chosen[index]) }));
}
