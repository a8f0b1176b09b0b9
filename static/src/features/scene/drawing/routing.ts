/** Where a mixture's router sends each token, and what is said of it. */

import { greatest, upTo } from "../../../basics/arrays.ts";
import { counted, formatValue, signed } from "../../../basics/numbers.ts";
import { robustRange } from "../../../basics/scales.ts";
import { subscripted } from "../../../model/cells.ts";
import { changedRows, changeOf } from "./change.ts";
import { formatFixed, formatRough } from "./figures.ts";
import type { Interactive } from "./shapes.ts";
import { quoted, type Recording, type Route, type Rows } from "./subject.ts";

/** A token's way through one expert. */
export interface Visit {
  expert: number;
  /** The expert's place among the chosen. `null` where only the baseline chose it. */
  slot: number | null;
  weight: number;
  /** While the drawing shows a difference: its weight in the baseline, if it was chosen there. */
  before?: number;
  /** What its thread shows: the weight, or the change in it. */
  size: number;
}

/** In the order of the shelf. Runs are compared by expert, since a slot may hold another in each. */
export function visitsOf({ chosen, weights, before }: Route): Visit[] {
  const kept = chosen.map((expert, slot): Visit => {
    const weight = weights[slot];
    if (!before) return { expert, slot, weight, size: weight };
    const was = before.weights[before.chosen.indexOf(expert)];
    return { expert, slot, weight, before: was, size: changeOf(was ?? 0, weight, 1) };
  });
  const dropped = (before?.chosen ?? []).map((expert, slot): Visit => {
    const was = before!.weights[slot];
    return { expert, slot: null, weight: 0, before: was, size: -was };
  }).filter(({ expert }) => !chosen.includes(expert));
  return [...kept, ...dropped].sort((a, b) => a.expert - b.expert);
}

/** The size of a thread of full thickness: the token's greatest. */
export const fullVisit = (route: Route) => greatest(visitsOf(route).map(({ size }) => size)) || 1;

/** In pixels. */
export const visitWidth = (share: number) => 0.6 + 4.4 * share;

/** Hovering shows another token's route, if it has a column. */
export const routedToken = ({ routing, position }: Recording, hovered = position) =>
  routing?.routes.has(hovered) ? hovered : position;

/** The change in each chosen expert's units, from that same expert's. A newcomer has none. */
export function changedByExpert(rows: Rows, { chosen, before }: Route): Rows {
  const [own, units] = [rows.own!, rows.values.length / chosen.length];
  const values = own.slice();
  chosen.forEach((expert, slot) => {
    const was = before!.chosen.indexOf(expert);
    if (was >= 0) values.set(rows.before!.subarray(was * units, (was + 1) * units), slot * units);
  });
  const scale = { step: 1, centre: 0, range: robustRange(values), finite: rows.finite };
  return changedRows({ ...scale, values }, { ...scale, values: own });
}

export const isBanned = ({ scores }: Route, expert: number) => scores[expert] === -Infinity;

export function figureOf({ size }: Visit, { before }: Route): string {
  const figure = (value: number) =>
    Math.abs(value) < 0.01 ? formatRough(value) : formatFixed(value, 2);
  return before ? signed(size, figure) : figure(size);
}

function stateOf(route: Route, expert: number): string {
  const now = route.chosen.includes(expert);
  const was = route.before?.chosen.includes(expert) ?? now;
  if (isBanned(route, expert)) return "Switched off";
  if (!now) return was ? "No longer chosen" : "Not chosen: it does no work for this token";
  const weight = formatValue(route.weights[route.chosen.indexOf(expert)]);
  const how = route.forced.includes(expert) ? "Forced" : was ? "Chosen" : "Newly chosen";
  return `${how}, with weight ${weight}`;
}

export const expertTitle = (recording: Recording, token: number, expert: number) =>
  `Expert ${expert} · ${quoted(recording, token)}`;

/** An expert gives the router's score for it. */
export function expertLive(recording: Recording, token: number, expert: number): Interactive {
  const { router, routes } = recording.routing!;
  const [route, cell] = [routes.get(token)!, { name: router.name, index: [token, expert] }];
  const [value, before] = [route.scores[expert], route.before?.scores[expert]];
  return {
    choice: { part: router.short, expert, cell },
    tip: {
      title: `${expertTitle(recording, token, expert)} · score`,
      reading: { index: subscripted(cell), value, before },
      note: stateOf(route, expert),
    },
  };
}

/** A thread gives the expert's weight. */
export function visitLive(recording: Recording, token: number, visit: Visit): Interactive {
  const { expert, slot, weight: value, before } = visit;
  if (slot === null) return expertLive(recording, token, expert);
  const { router, weights, routes } = recording.routing!;
  const [route, cell] = [routes.get(token)!, { name: weights.name, index: [token, slot] }];
  return {
    choice: { part: router.short, expert, cell },
    tip: {
      title: `${expertTitle(recording, token, expert)} · weight`,
      reading: { index: subscripted(cell), value, before },
      note: route.before && before === undefined ? "Newly chosen" : undefined,
    },
  };
}

/** What the shelf's callout says of the followed token. */
export function routingNote(recording: Recording): string | undefined {
  const route = recording.routing?.routes.get(recording.position);
  if (!route) return;
  const { chosen, scores, forced, before } = route;
  const listed = (experts: number[], how: string) =>
    experts.length === 1
      ? `expert ${experts[0]} ${how}`
      : experts.length && `${experts.length} experts ${how}`;
  const swapped = chosen.filter((expert) => before && !before.chosen.includes(expert));
  const edited = [
    listed(upTo(scores.length).filter((expert) => isBanned(route, expert)), "off"),
    listed(forced, "forced"),
  ].filter(Boolean).join(", ");
  if (edited) return edited;
  if (swapped.length) return `${counted(swapped.length, "expert")} newly chosen`;
  return `${new Set(chosen).size} of ${scores.length} work on ${
    quoted(recording, recording.position)
  }`;
}
