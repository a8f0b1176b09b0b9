/** What a trace's tags say, and where each finds room. */

import { shortName } from "../../../model/parts.ts";
import { formatValue } from "../../../basics/numbers.ts";
import { wordText } from "../../../basics/visible.ts";
import { emsOf } from "../../../widgets/diagram/fit.ts";
import { type Bounds, meet } from "../drawing/lettering.ts";
import { type Looks, nameOf, quoted, type Recording } from "../drawing/subject.ts";
import type { Point } from "../plan/camera.ts";
import type { Size } from "../plan/layout.ts";
import { spread } from "../plan/spread.ts";
import type { Site, Valued } from "../plan/sites.ts";

export const TAG = { size: 11.5, height: 19, padding: 5, gap: 3 };

/** The part's own name, where its place does not give it. */
function partOf({ name, panel, layer, at }: Site): string {
  if (panel?.part.name === name || layer.kind === "bars") return "";
  if (layer.kind === "slab") return name;
  // A norm's plate, or a head's number, says what the first word of the name would.
  const placed = layer.kind === "norm" || "head" in at || "kv_head" in at;
  return placed ? shortName(name).replace(/^\w+\./, "") : shortName(name);
}

const lineAt = ({ across }: Site, axis: "token" | "key", looks: Looks) =>
  across[axis] ? looks.other! : looks;

/** A place among the chosen is named for the expert that has it, if the drawing knows which. */
function byExpert({ at }: Site, { routing }: Recording): Site["at"] {
  const { choice, ...rest } = at;
  const expert = routing?.routes.get(at.token)?.chosen[choice];
  return expert === undefined ? at : { expert, ...rest };
}

export function nameFor(site: Site, looks: Recording): string {
  const {
    token,
    key,
    source: _,
    head,
    kv_head,
    channel,
    head_channel,
    label,
    vocabulary = label,
    ...rest
  } = byExpert(site, looks);
  if (token === undefined) return `${shortName(site.name)}[${site.index.join(", ")}]`;
  const said = (word: string, at?: number) => at === undefined ? "" : `${word} ${at}`;
  const candidate = looks.top.find(({ id }) => id === vocabulary);
  const place = [
    said("head", head ?? kv_head),
    key === undefined
      ? ""
      : `${quoted(lineAt(site, "token", looks), token)} on ${
        quoted(lineAt(site, "key", looks), key)
      }`,
    ...Object.entries(rest).map(([axis, at]) => axis === "one" ? "" : said(axis, at)),
    said("ch", channel ?? head_channel),
    candidate ? `“${wordText(candidate.text)}”` : said("id", vocabulary),
  ].filter(Boolean).join(", ");
  return [partOf(site), place].filter(Boolean).join(" ");
}

/** One of many from the same part is named by what sets it apart. One alone gives its value. */
export function sourceText(site: Valued, all: Site[], looks: Recording): string {
  const kin = all.filter(({ name }) => name === site.name);
  const differing = Object.keys(site.at)
    .filter((axis) => axis !== "source" && kin.some(({ at }) => at[axis] !== site.at[axis]));
  if (!differing.length) {
    return `${partOf(site) || shortName(site.name)} = ${formatValue(site.value)}`;
  }
  return differing.map((axis) =>
    axis === "token" || axis === "key"
      ? nameOf(lineAt(site, axis, looks), site.at[axis])
      : axis === "choice"
      ? byExpert(site, looks).expert ?? site.at.choice
      : site.at[axis]
  ).join(":");
}

interface Wish {
  text: string;
  spot: Point;
  /** It would rather stand over its spot than under it. */
  above?: boolean;
  /** Tags of one line stand side by side, in the order of their spots. */
  line?: string;
}

const widthOf = ({ text }: Wish) =>
  Math.max(emsOf(text) * TAG.size * 1.06 + 2 * TAG.padding, TAG.height);

/** Where along its line a tag would best stand. */
function aimOf(wish: Wish, wishes: Wish[], [from, to]: number[]): number {
  if (!wish.line) return wish.spot.x;
  const line = wishes.filter(({ line }) => line === wish.line).sort((a, b) => a.spot.x - b.spot.x);
  const spans = line.map((one) => (
    { top: one.spot.x - widthOf(one) / 2 - TAG.gap / 2, height: widthOf(one) + TAG.gap + 1 }
  ));
  return spread(spans, from, to)[line.indexOf(wish)] + (widthOf(wish) + TAG.gap) / 2;
}

/** Each tag in turn takes the nearest free place. One that finds none is left out. Lines fall by `slope`. */
export function placeTags(
  wishes: Wish[],
  taken: Bounds[],
  room: Size,
  slope = 0,
): (Bounds | null)[] {
  const { height, gap } = TAG;
  const ends = [gap, room.width - gap];
  const filled = [...taken, ...wishes.map(({ spot }) => ({ ...spot, width: 9, height: 9 }))];
  return wishes.map((wish) => {
    const [{ spot, above }, width, aim] = [wish, widthOf(wish), aimOf(wish, wishes, ends)];
    const places = [1, 2, 3, 4, -1, -2, -3].flatMap((row) =>
      Array.from({ length: 51 }, (_, step) => {
        const [right, down] = [(step - 25) * 6, row * (height + gap) * (above ? -1 : 1)];
        const cost = Math.abs(right) + Math.abs(down) * (row > 0 ? 1.6 : 5);
        return {
          x: aim + right,
          y: spot.y + (aim + right - spot.x) * (wish.line ? slope : 0) + down,
          width: width + gap,
          height: height + 2,
          cost,
        };
      })
    );
    const found = places.sort((a, b) => a.cost - b.cost).find((place) =>
      Math.min(place.x, room.width - place.x) > width / 2 + gap &&
      Math.min(place.y, room.height - place.y) > height / 2 &&
      !filled.some((other) => meet(place, other))
    );
    if (!found) return null;
    filled.push(found);
    return { x: found.x, y: found.y, width, height };
  });
}
