/** What a sweep edits, how, and what it measures. The address holds each choice. */

import { batch, computed } from "@preact/signals";
import type { ModelDescription, PartDescription, SweepRecipe } from "../../api/types.ts";
import { blockName } from "../../model/parts.ts";
import { anyText, linked, oneOf, positive } from "../linked.ts";

export const VALUES = ["patch", "zero", "mean", "noise"] as const;
export const MEASURES = ["answer", "loss", "kl"] as const;
export type Values = typeof VALUES[number];

const EVERY_BLOCK = `${blockName(null, "*")}.`;

/** The sweeps that have a name of their own: the role of what each edits, and its values. */
export const KINDS: Record<string, [role: string, values: Values]> = {
  patch_heads: ["mix", "patch"],
  ablate_heads: ["mix", "zero"],
  patch_stream: ["stream", "patch"],
};

const isNamed = (kind: string) => Object.hasOwn(KINDS, kind);

/** One of those names, or a part of every block. */
export const kind = linked<string>("sweep", "patch_heads", {
  parse: (text) => isNamed(text) || text.startsWith(EVERY_BLOCK) ? text : undefined,
});
export const givenValues = linked<Values>("sweep_values", null, oneOf(...VALUES));
export const blocksAtOnce = linked<number>("sweep_window", 1, positive(1024));
export const to = linked<string>("sweep_to", "", anyText);
export const measure = linked("sweep_measure", "answer", oneOf(...MEASURES));

export const valuesOf = ({ kind, values }: Pick<SweepRecipe, "kind" | "values">): Values =>
  values ?? (isNamed(kind) ? KINDS[kind][1] : "patch");

export const values = computed(() => valuesOf({ kind: kind.value, values: givenValues.value }));

/** A recipe's share of them, less what it would assume. A path starts from one block. */
export const choices = computed(() => ({
  kind: kind.value,
  ...givenValues.value && { values: givenValues.value },
  ...to.value ? { to: to.value } : blocksAtOnce.value > 1 && { window: blocksAtOnce.value },
  ...measure.value !== "answer" && { measure: measure.value },
}));

export const firstWithRole = (model: ModelDescription, role: string) =>
  model.parts.find((part) => part.block !== null && part.role === role);

/** The name, within a block, of what a sweep edits. */
export const shortOf = (model: ModelDescription, kind: string) =>
  isNamed(kind) ? firstWithRole(model, KINDS[kind][0])!.short : kind.slice(EVERY_BLOCK.length);

/** Those of a sweep's rows, in both towers and both kinds of attention. */
export function partsOf(model: ModelDescription, kind: string): PartDescription[] {
  const short = shortOf(model, kind);
  return model.parts.filter((part) =>
    part.block !== null && [short, `cross_${short}`].includes(part.short)
  );
}

/** What a sweep's columns run along: heads or units, and otherwise tokens. */
export const axisOf = ({ axes }: PartDescription) =>
  axes.find((axis) => /(head|unit)$/.test(axis)) ?? "token";

/** Under its own name, if the sweep has one. */
export function choose(model: ModelDescription, short: string, own: Values): void {
  const named = Object.keys(KINDS)
    .find((kind) => shortOf(model, kind) === short && KINDS[kind][1] === own);
  batch(() => {
    kind.value = named ?? EVERY_BLOCK + short;
    givenValues.value = named || own === "patch" ? null : own;
  });
}

/** Each head patched, and no other choice. */
export function chooseHeads(): void {
  batch(() => {
    [kind.value, givenValues.value, measure.value] = ["patch_heads", null, "answer"];
    [blocksAtOnce.value, to.value] = [1, ""];
  });
}
