/** Which layers the drawing has, in the order in which the data flows through them. */

import type { ModelDescription, PartDescription } from "../../api/types.ts";
import { capitalised } from "../../basics/visible.ts";
import { findPart, predicts, type Stack, towerOf, withRole } from "../parts.ts";
import { isStream, type Layer } from "../layers.ts";
import { folded, panelsOf, parted, plainLayer, stepLayers, type Tower } from "./steps.ts";
import { chancesOf, isBare } from "../task.ts";

/** What is opened: a block, and one of its attentions or its mixture of experts. */
export interface Place {
  stack: Stack;
  block: number;
  sublayer: string;
}

/** A block with experts opens those, unless the selected part is one of its attention's. */
export function openedFor(model: ModelDescription, place: Place, selected: string): Place {
  const { stack, block, sublayer } = place;
  const router = withRole({ model, stack, block }, "router");
  const part = findPart(model, stack, block, selected);
  const attends = part?.sublayer === sublayer && !isStream(part);
  return { stack, block, sublayer: router && !attends ? router.sublayer! : sublayer };
}

const own = (role: string, title: string) => ({ name: role, role, title });

/** A tower's parts before its blocks, in them, and after them. */
function partsOf({ model, stack }: Tower) {
  const all = model.parts.filter((part) => towerOf(model, part.stack) === towerOf(model, stack));
  const inBlock = ({ block }: PartDescription) => block !== null;
  const [start, stop] = [all.findIndex(inBlock), all.findLastIndex(inBlock) + 1];
  return { before: all.slice(0, start), blocks: all.slice(start, stop), after: all.slice(stop) };
}

/** A stage of the stream, on a plate of its own. */
const streamPlate = (tower: Tower, role: string, part: PartDescription): Layer => (
  { ...plainLayer(tower, own(role, capitalised(role))), panels: panelsOf([part]) }
);

/** The tokens, and then what starts the stream. A bare block is given rows in their place. */
function entrance(tower: Tower, before: PartDescription[], [input]: PartDescription[]): Layer[] {
  const tiles = (title: string, { short, block }: PartDescription): Layer => (
    {
      ...plainLayer(tower, own("tokens", title), "tokens"),
      selects: short,
      inBlock: block !== null,
    }
  );
  if (!before.length) {
    const junction = { kind: "start" as const, stream: input.name };
    const plate = {
      ...streamPlate(tower, "input", input),
      parts: [input],
      inBlock: true,
      junction,
    };
    return [tiles("Rows of x", input), plate];
  }
  const { is_source, has_source } = towerOf(tower.model, tower.stack);
  const title = is_source ? "Source tokens" : has_source ? "Target tokens" : "Tokens";
  return [tiles(title, before[0]), ...stepLayers(tower, before)];
}

/** One layer for these blocks' parts, if there are any. */
function slab(tower: Tower, side: string, parts: PartDescription[], stream?: string): Layer[] {
  if (!parts.length) return [];
  const [first, last] = [parts[0].block!, parts.at(-1)!.block!];
  const title = first === last ? `Block ${first}` : `Blocks ${first}–${last}`;
  return [{
    ...plainLayer(tower, { name: side, role: "blocks", title }, "slab"),
    parts,
    junction: stream ? { kind: "pass", stream } : undefined,
    blocks: { count: last - first + 1, nearest: side === "earlier" ? last : first, side },
  }];
}

/** Where no probabilities follow the logits, the bars are the logits' own. */
const outputBars = (tower: Tower, last: PartDescription): Layer[] =>
  last.role === "logits" && chancesOf(tower.model) === "none"
    ? [{ ...plainLayer(tower, own("outputs", "Outputs"), "bars"), selects: last.short }]
    : [];

/** One tower, with one block opened and all of its attentions unfolded. */
export function towerLayers(
  model: ModelDescription,
  stack: Stack,
  block: number,
  traced: string[] = [],
): Layer[] {
  const tower = { model, stack };
  const { before, blocks, after } = partsOf(tower);
  const [earlier, opened, later] = [-1, 0, 1]
    .map((side) => blocks.filter((part) => Math.sign(part.block! - block) === side));
  const output = blocks.findLast(isStream)!;
  // Unless its block is the opened one, a slab stands for the bare output.
  const [end, ...rest] = after.length
    ? [...stepLayers(tower, after), ...outputBars(tower, after.at(-1)!)]
    : [{ ...streamPlate(tower, "output", output), parts: later.length ? [] : [output] }];
  if (!predicts(model) && !isBare(model)) end.remarks = ["no head: it predicts nothing"];
  return [
    ...entrance(tower, before, blocks),
    ...slab(tower, "earlier", earlier, opened.find(isStream)!.name),
    ...stepLayers(tower, opened, traced),
    ...slab(tower, "later", later, output.name),
    { ...end, junction: { kind: "end" } },
    ...rest,
  ];
}

/** The tower that is not opened: its tokens, its embedding, its blocks and its output. */
function closedTower(model: ModelDescription, stack: Stack): Layer[] {
  const [tower, name] = [{ model, stack }, capitalised(stack!)];
  const { before, blocks, after } = partsOf(tower);
  const [tiles, embedding] = entrance(tower, before, blocks);
  const [middle] = slab(tower, stack!, blocks);
  const output = after.find(({ role }) => role === "norm") ?? blocks.findLast(isStream)!;
  const title = tiles.title.replace("tokens", "embedding");
  return [
    tiles,
    { ...embedding, title, parts: before, junction: undefined, remarks: [] },
    { ...middle, title: `${name} ${middle.title.toLowerCase()}` },
    {
      ...plainLayer(tower, own("output", `${name} output`)),
      parts: after,
      panels: panelsOf([output], ["output"]),
      remarks: towerOf(model, stack).predicts ? ["counted with the unembedding"] : [],
    },
  ].map((one) => ({ ...one, key: `aside.${one.key}`, aside: true }));
}

/** The opened tower, with any other closed beside it. `traced` names the parts that a trace touches. */
export const layersOf = (model: ModelDescription, place: Place, traced: string[] = []): Layer[] =>
  model.stacks.flatMap((tower) =>
    tower === towerOf(model, place.stack)
      ? folded(towerLayers(model, place.stack, place.block, traced), place.sublayer)
        .flatMap((layer) => parted(model, layer))
      : closedTower(model, tower.name)
  );
