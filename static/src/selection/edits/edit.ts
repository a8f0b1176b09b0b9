/** An edit as the page holds it, and the ones that have a name in plain words. */

import { blockName, type Stack } from "../../model/parts.ts";
import type { Recipe, Schemas } from "../../api/types.ts";
import type { Sublayer } from "../shown.ts";

export type EditRecipe = Schemas["EditRecipe"];
export type Kind = EditRecipe["kind"];

export const KINDS = ["zero", "scale", "set", "add", "patch", "steer"] as const;

export interface Edit {
  kind: Kind;
  name: string;
  /** NumPy's, without spaces. Empty for the whole. */
  index: string;
  value?: number;
  source?: string;
  baseline?: string;
  /** The text's length when the edit was made, once tokens have been written after it. */
  length?: number;
  /** The server's handle for an edit that was made in Python, with an array for its value. */
  held?: string;
}

/** The handle under which `exploded block --serve` holds a kernel's error in one step. */
export const KERNEL = "kernel";

export interface Target {
  kind: "head" | "unit" | "thread" | "attention" | "mlp" | "block" | "stream";
  stack?: Stack;
  block: number;
  /** Which attention, of a decoder block's two. */
  sublayer?: Sublayer;
  head?: number;
  unit?: number;
  query?: number;
  key?: number;
}

/** The slices that make up a target, for every token or for one. */
function slices(target: Target, token?: number) {
  const { kind, stack = null, block, sublayer = "attn", head, unit, query, key } = target;
  const slice = (part: string, index = `${token ?? ""}`) => ({
    name: `${blockName(stack, block)}.${part}`,
    index,
  });
  return {
    head: [slice(`${sublayer}.z`, `${token ?? ":"},${head}`)],
    unit: [slice("mlp.post", `${token ?? ":"},${unit}`)],
    thread: [slice(`${sublayer}.pattern`, `${head},${query},${key}`)],
    attention: [slice(`${sublayer}_out`)],
    mlp: [slice("mlp_out")],
    block: ["attn_out", ...stack === "decoder" ? ["cross_attn_out"] : [], "mlp_out"].map((part) =>
      slice(part)
    ),
    stream: [slice("resid_pre")],
  }[kind];
}

export const switchedOff = (target: Target): Edit[] =>
  slices(target).map((slice) => ({ kind: "zero", ...slice }));

export const patched = (target: Target, source: string, token?: number): Edit[] =>
  slices(target, token).map((slice) => ({ kind: "patch", ...slice, source }));

export const steered = (
  place: Pick<Target, "stack" | "block">,
  steering: Pick<Edit, "source" | "baseline" | "value">,
  token?: number,
): Edit[] =>
  slices({ kind: "stream", ...place }, token)
    .map((slice) => ({ kind: "steer", ...slice, ...steering }));

/** With its token, if it is for one alone. */
export type Found = Target & { stack: Stack; sublayer: Sublayer; token?: number };

/** The edit's target. `null` for any other slice. */
export function targetOf({ name, index }: Edit): Found | null {
  const [, stack = null, block, cross] =
    name.match(/^(?:(encoder|decoder)\.)?blocks\.(\d+)\.(cross_)?/) ?? [];
  const place = {
    stack: stack as Stack,
    block: Number(block),
    sublayer: cross ? "cross_attn" : "attn",
  } as const;
  const [first, second, third] = index.split(",").map((item) =>
    /^\d+$/.test(item) ? Number(item) : undefined
  );
  const candidates: Found[] = [
    { kind: "head", ...place, token: first, head: second },
    { kind: "unit", ...place, token: first, unit: second },
    { kind: "thread", ...place, head: first, query: second, key: third },
    ...(["attention", "mlp", "stream"] as const).map((kind) => ({ kind, ...place, token: first })),
  ];
  return candidates.find((target) => {
    const [slice] = slices(target, target.token);
    return slice.name === name && slice.index === index;
  }) ?? null;
}

export type Wrapping = Pick<Recipe, "bos" | "chat">;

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
    ...source !== undefined && { source: { prompt: source, ...edit.kind === "patch" && alike } },
    ...baseline !== undefined && { baseline: { prompt: baseline } },
  };
}

/** While the text is longer than it was, edits that count from its end keep their place. */
export function keptInPlace(edits: Edit[], before: number, after: number): Edit[] {
  return edits.map(({ length = before, ...edit }) =>
    after > length && (edit.kind === "patch" || edit.index.includes("-"))
      ? { ...edit, length }
      : edit
  );
}
