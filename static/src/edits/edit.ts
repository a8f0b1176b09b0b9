/** An edit as the page holds it, and the ones that have a name in plain words. */

import type { Recipe, Schemas } from "../api/types.ts";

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
}

export interface Target {
  kind: "head" | "unit" | "thread" | "attention" | "mlp" | "block" | "stream";
  block: number;
  head?: number;
  unit?: number;
  query?: number;
  key?: number;
}

/** The slices that make up a target, for every token or for one. */
function slices({ kind, block, head, unit, query, key }: Target, token?: number) {
  const slice = (part: string, index = `${token ?? ""}`) => ({
    name: `blocks.${block}.${part}`,
    index,
  });
  return {
    head: [slice("attn.z", `${token ?? ":"},${head}`)],
    unit: [slice("mlp.post", `${token ?? ":"},${unit}`)],
    thread: [slice("attn.pattern", `${head},${query},${key}`)],
    attention: [slice("attn_out")],
    mlp: [slice("mlp_out")],
    block: [slice("attn_out"), slice("mlp_out")],
    stream: [slice("resid_pre")],
  }[kind];
}

export const switchedOff = (target: Target): Edit[] =>
  slices(target).map((slice) => ({ kind: "zero", ...slice }));

export const patched = (target: Target, source: string, token?: number): Edit[] =>
  slices(target, token).map((slice) => ({ kind: "patch", ...slice, source }));

export const steered = (
  block: number,
  steering: Pick<Edit, "source" | "baseline" | "value">,
  token?: number,
): Edit[] =>
  slices({ kind: "stream", block }, token)
    .map((slice) => ({ kind: "steer", ...slice, ...steering }));

/** The edit's target, and its token if it is for one alone. `null` for any other slice. */
export function targetOf({ name, index }: Edit): (Target & { token?: number }) | null {
  const block = Number(name.match(/^blocks\.(\d+)\./)?.[1]);
  const [first, second, third] = index.split(",").map((item) =>
    /^\d+$/.test(item) ? Number(item) : undefined
  );
  const candidates: (Target & { token?: number })[] = [
    { kind: "head", block, token: first, head: second },
    { kind: "unit", block, token: first, unit: second },
    { kind: "thread", block, head: first, query: second, key: third },
    ...(["attention", "mlp", "stream"] as const).map((kind) => ({ kind, block, token: first })),
  ];
  return candidates.find((target) => {
    const [slice] = slices(target, target.token);
    return slice.name === name && slice.index === index;
  }) ?? null;
}

export type Wrapping = Pick<Recipe, "bos" | "chat">;

/** A patch's prompt is wrapped as the main one is, so that their positions line up. */
export function asRecipe({ source, baseline, ...edit }: Edit, wrapping: Wrapping): EditRecipe {
  return {
    ...edit,
    ...source !== undefined && { source: { prompt: source, ...edit.kind === "patch" && wrapping } },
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
