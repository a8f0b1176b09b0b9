/** What a run's edits have switched off. */

import type { Recipe } from "../../../api/types.ts";
import { type Target, targetOf } from "../../../selection/edits/edit.ts";
import type { Shown } from "../../../selection/shown.ts";

export interface Link {
  head: number;
  query: number;
  key: number;
}

export interface SwitchedOff {
  /** Intermediates of any block that are zero throughout. */
  parts: string[];
  /** These three are the opened block's. */
  heads: number[];
  units: number[];
  threads: Link[];
}

export function switchedOff({ edits = [] }: Pick<Recipe, "edits">, place: Shown): SwitchedOff {
  const zeroed = edits.flatMap(({ kind, name, index = "" }) =>
    kind === "zero" ? { kind, name, index } : []
  );
  const targets = (kind: Target["kind"]) =>
    zeroed.flatMap((edit) => targetOf(place.model, edit) ?? [])
      .filter((one) => one.kind === kind && one.token === undefined)
      .filter(({ stack, block }) => stack === place.stack && block === place.block)
      .filter(({ sublayer }) => kind === "unit" || sublayer === place.sublayer);
  return {
    parts: zeroed.filter(({ index }) => /^[:,]*$/.test(index)).map(({ name }) => name),
    heads: targets("head").map(({ head }) => head!),
    units: targets("unit").map(({ unit }) => unit!),
    threads: targets("thread") as Link[],
  };
}
