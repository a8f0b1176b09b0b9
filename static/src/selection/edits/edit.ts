/** An edit as the page holds it, and the ones that have a name in plain words. */

import { blockName, type Place, shortName, type Stack, towerOf } from "../../model/parts.ts";
import type { ModelDescription, PartDescription, Recipe, Schemas } from "../../api/types.ts";

export type EditRecipe = Schemas["EditRecipe"];
export type Kind = EditRecipe["kind"];

/** Of a router's scores: an expert may not be chosen, or must be. */
export const REROUTING = ["ban", "force"] as const;
/** These take their values from the unedited run, unless they name a source. */
export const FROM_RUN = ["mean", "noise"] as const;
export const KINDS = [
  ...["zero", "scale", "set", "add", "patch", "steer"] as const,
  ...FROM_RUN,
  ...REROUTING,
] as const;

/** It reads the same part of another run, which is wrapped as the main one is. */
const readsRun = ({ kind }: Pick<Edit, "kind">) => ["patch", ...FROM_RUN].includes(kind);

export interface Edit {
  kind: Kind;
  name: string;
  /** NumPy's, without spaces. Empty for the whole. */
  index: string;
  /** A list has a number for each place on the slice's last axis. */
  value?: number | number[];
  source?: string;
  baseline?: string;
  /** Another model, whose run of the same tokens a patch reads. */
  model?: string;
  /** The position that a patch reads in `source`, where the index cannot say it. */
  at?: number;
  seed?: number;
  /** The only parts that it reaches: `logits`, or `blocks.9.attn.q :,6;blocks.10.mlp_out`. */
  to?: string;
  /** The text's length when the edit was made, once tokens have been written after it. */
  length?: number;
  /** The server's handle for an edit that was made in Python, with an array for its value. */
  held?: string;
}

/** The handle under which `exploded block --serve` holds a kernel's error in one step. */
export const KERNEL = "kernel";

export interface Target {
  kind: "head" | "unit" | "thread" | "attention" | "mlp" | "block" | "stream" | "expert";
  stack?: Stack;
  block: number;
  /** Which attention, if the block has several. Left out, the first. */
  sublayer?: string | null;
  head?: number;
  unit?: number;
  expert?: number;
  query?: number;
  key?: number;
}

/** A target in a model, with its token if it is for one alone. */
export type Found = Target & Place & { token?: number };

/** What a target's sub-layer does, such as `cross_attention`. */
export const sublayerRole = ({ model, stack, sublayer }: Omit<Found, "kind">) =>
  towerOf(model, stack).sublayers.find(({ name }) => name === sublayer)?.role;

/** Or else the first block's, so that an edit keeps its meaning in a model that lacks its block. */
function blockParts({ model, stack, block }: Place): PartDescription[] {
  const { name, blocks } = towerOf(model, stack);
  const own = block < blocks ? block : 0;
  return model.parts.filter((part) => part.stack === name && part.block === own);
}

/** The slices that make up a target. */
function slices(target: Found, parts = blockParts(target)) {
  const { kind, stack, block, sublayer, head, unit, expert, query, key, token } = target;
  const attention = parts.filter((part) => part.sublayer === (sublayer ?? part.sublayer));
  const first = (among: PartDescription[], role: string) =>
    among.filter((part) => part.role === role).slice(0, 1);
  const writes = parts.filter(({ junction }) => junction === "adds");
  const whole = `${token ?? ""}`;
  const [own, index] = ({
    head: [first(attention, "mix"), `${token ?? ":"},${head}`],
    unit: [first(parts, "units"), `${token ?? ":"},${unit}`],
    expert: [first(parts, "router"), `${token ?? ":"},${expert}`],
    thread: [first(attention, "pattern"), `${head},${query},${key}`],
    attention: [writes.filter((part) => attention.includes(part)).slice(0, 1), whole],
    mlp: [writes.filter(({ sublayer }) => sublayerRole({ ...target, sublayer }) === "mlp"), whole],
    block: [writes, whole],
    stream: [first(parts, "stream"), whole],
  } as const)[kind];
  return own.map(({ short }) => ({ name: `${blockName(stack, block)}.${short}`, index }));
}

export const rerouted = (kind: typeof REROUTING[number], target: Found): Edit[] =>
  slices(target).map((slice) => ({ kind, ...slice }));

/** For every token. */
export const switchedOff = (target: Found): Edit[] =>
  slices({ ...target, token: undefined })
    .map((slice) => ({ kind: target.kind === "expert" ? "ban" : "zero", ...slice }));

export const patched = (target: Found, from: Pick<Edit, "source" | "at" | "model">): Edit[] =>
  slices(target).map((slice) => ({ kind: "patch", ...slice, ...from }));

export const steered = (
  place: Omit<Found, "kind">,
  steering: Pick<Edit, "source" | "baseline" | "value">,
): Edit[] =>
  slices({ ...place, kind: "stream" }).map((slice) => ({ kind: "steer", ...slice, ...steering }));

/** The target that is this slice. `null` for any other slice. */
export function targetOf(
  model: ModelDescription,
  { name, index }: Pick<Edit, "name" | "index">,
): Found | null {
  const [, prefix = null, block] = name.match(/^(?:(\w+)\.)?blocks\.(\d+)/) ?? [];
  const stack = prefix as Stack;
  const parts = blockParts({ model, stack, block: Number(block) });
  const part = block && parts.find(({ short }) => short === shortName(name));
  if (!part) return null;
  const place = { model, stack, block: Number(block), sublayer: part.sublayer };
  const [first, second, third] = index.split(",").map((item) =>
    /^\d+$/.test(item) ? Number(item) : undefined
  );
  const attends = parts.some((own) => own.sublayer === part.sublayer && own.role === "pattern");
  const candidates: Found[] = [
    { kind: "head", ...place, token: first, head: second },
    { kind: "unit", ...place, token: first, unit: second },
    { kind: "expert", ...place, token: first, expert: second },
    { kind: "thread", ...place, head: first, query: second, key: third },
    { kind: attends ? "attention" : "mlp", ...place, token: first },
    { kind: "stream", ...place, token: first },
  ];
  return candidates.find((target) => {
    const [slice] = slices(target, parts);
    return slice?.name === name && slice.index === index;
  }) ?? null;
}

/** The parts that an edit's `to` lists. */
export const receivers = (to: string) =>
  to.split(";").filter((each) => each.trim()).map((each) => {
    const [name, ...index] = each.trim().split(" ");
    return { name, index: index.join("") };
  });

export type Wrapping = Pick<Recipe, "bos" | "chat" | "pair">;

/** A patch's prompt is wrapped as the main one is, and has its target, so that positions line up. */
export function asRecipe(
  { source, baseline, ...edit }: Edit,
  wrapping: Wrapping,
  target: Recipe["target"] = null,
): EditRecipe {
  const alike = {
    ...wrapping,
    ...target !== null && { target: Array.isArray(target) ? target.slice(0, edit.length) : target },
  };
  return {
    ...edit,
    ...source !== undefined && { source: { prompt: source, ...readsRun(edit) && alike } },
    ...baseline !== undefined && { baseline: { prompt: baseline } },
  };
}

/** While the text is longer than it was, edits that count from its end keep their place. */
export function keptInPlace(edits: Edit[], before: number, after: number): Edit[] {
  return edits.map(({ length = before, ...edit }) =>
    after > length && (readsRun(edit) || edit.index.includes("-")) ? { ...edit, length } : edit
  );
}
