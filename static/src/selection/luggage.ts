/** What the selection holds by position or by token id, packed for a run with other tokens. */

import { askRun, streamRun } from "../api/client.ts";
import type { ModelDescription, RunSummary } from "../api/types.ts";
import type { Edit } from "./edits/edit.ts";
import {
  beginAlike,
  holdsAnywhere,
  movedItem,
  onAxes,
  samePlace,
  sameToken,
  type Split,
} from "./places.ts";
import type { Shown } from "./shown.ts";
import { hasLabels, isAnswerAxis } from "../model/task.ts";
import { predicts } from "../model/parts.ts";

/** Fields of the address: positions, then token ids. */
export const PLACES = ["position", "key"];
export const WORDS = ["toward", "against", "track"];

/** A run, with the text that was typed for it. */
export interface Typed {
  model: ModelDescription;
  run: RunSummary;
  text: string | null;
}

export interface Luggage {
  /** The run that the rest counts in. */
  from: Typed & Pick<Shown, "stack" | "tower" | "cross">;
  /** Its prompt, where ids have taken that one's place. */
  prompt: Shown["recipe"] | null;
  link: URLSearchParams;
  edits: Edit[];
}

const partOf = ({ parts }: ModelDescription, { name }: Edit) =>
  parts.find((part) => part.name === name.replace("*", "0"));

const picks = (item: string, axis: string) =>
  (["token", "key", "source"].includes(axis) || isAnswerAxis(axis)) && !holdsAnywhere(item);

/** Whether it picks tokens by position or by id. */
export const picksTokens = (model: ModelDescription, edit: Edit) =>
  onAxes(edit.index, partOf(model, edit)?.axes ?? []).some((pair) => picks(...pair));

/** The prompt's tokens, or those of an encoder-decoder's target. */
function splitOf({ run, text }: Typed, ofSource: boolean): Split {
  if (run.source.length && !ofSource) {
    return { tokens: run.tokens, text: null, first: 0, offsets: [] };
  }
  const tokens = run.source.length ? run.source : run.tokens;
  // A lesson's file may have runs without offsets.
  const masked = tokens.some(({ id }) => id === run.mask?.id);
  return { tokens, text, first: run.typed?.[0] ?? 0, offsets: run.offsets ?? [], masked };
}

/** Far more than a word has spellings, in any case and with any space. They are listed first. */
const MATCHES = 50;

async function sameWord(from: Typed, to: Typed, id: number, abort: AbortSignal) {
  if (from.model.id === to.model.id) return id;
  if (!predicts(to.model) || hasLabels(from.model) !== hasLabels(to.model)) return null;
  const [{ text }] = await askRun(from.run, "lens/rank", { token: id }, abort);
  const { matches } = await askRun(to.run, "prediction", { search: text, count: MATCHES }, abort);
  return matches.find((match) => match.text === text)?.id ?? null;
}

function movedEdit(edit: Edit, from: Typed, to: Typed, rows: (ofSource: boolean) => number) {
  const part = partOf(from.model, edit)!;
  if (!partOf(to.model, edit)) return null;
  const items = onAxes(edit.index, part.axes).map(([item, axis]) => {
    if (!picks(item, axis)) return item;
    const ofSource = axis === "source" || part.on_source;
    const [before, after] = [from, to].map((each) => splitOf(each, ofSource));
    const { length } = after.tokens;
    const splitsAlike = from.model.sizes.vocabulary === to.model.sizes.vocabulary &&
      before.tokens.length === length && beginAlike(before.tokens, after.tokens, length);
    if (axis === "label") return from.model.id === to.model.id ? item : null;
    if (axis === "vocabulary") return splitsAlike || from.model.id === to.model.id ? item : null;
    // The same position must suit a patch's own prompt too, and an array has the old one's rows.
    if ((edit.kind === "patch" || edit.held) && !splitsAlike) return null;
    const count = ofSource ? rows(true) : edit.length ?? rows(false);
    if (splitsAlike && count === length) return item;
    return movedItem(item, (at) => sameToken(before, after, at < 0 ? count + at : at));
  });
  return items.includes(null) ? null : { ...edit, index: items.join(), length: undefined };
}

/** The fields as they stand in another run, and each edit that picks tokens. `null` is dropped. */
export async function unpacked(luggage: Luggage, to: Typed, abort: AbortSignal) {
  const { from: seen, prompt, link, edits } = luggage;
  const asTyped = prompt && await streamRun(prompt, abort).catch(() => null);
  const from = { ...seen, run: asTyped ?? seen.run };
  const numberIn = (name: string) => parseInt(link.get(name) ?? "");

  const inPrompt = !seen.tower.has_source;
  const moved = (at: number, ofSource: boolean) =>
    at >= 0 && (ofSource || to.run.source.length)
      ? samePlace(splitOf(from, ofSource), splitOf(to, ofSource), at)
      : null;
  const position = moved(numberIn("position"), inPrompt);
  const key = moved(numberIn("key"), inPrompt || seen.cross);
  const words = WORDS.map(async (name) => {
    const id = numberIn(name);
    return [name, id >= 0 ? await sameWord(seen, to, id, abort).catch(() => null) : null];
  });
  const fields: Record<string, string | number | null> = {
    position,
    key,
    // An encoder-decoder's prompt is its encoder's.
    tower: position !== null && inPrompt && to.run.source.length ? "encoder" : null,
    ...Object.fromEntries(await Promise.all(words)),
  };
  const rows = (ofSource: boolean) => splitOf(seen, ofSource).tokens.length;
  const picking = edits.filter((edit) => picksTokens(seen.model, edit));
  return { fields, edits: new Map(picking.map((edit) => [edit, movedEdit(edit, from, to, rows)])) };
}
