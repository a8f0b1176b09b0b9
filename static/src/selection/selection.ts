/** What the user has asked to see. Write here; read what is on screen from `shown`. */

import { signal } from "@preact/signals";
import type { Edit } from "./edits/edit.ts";
import { editList } from "./edits/link.ts";
import {
  anyText,
  between,
  type Codec,
  flag,
  linked,
  oneOf,
  positive,
  rounded,
  texts,
  typedText,
  whole,
  wholes,
} from "./linked.ts";
import type { Luggage } from "./luggage.ts";
import { type Stretch, stretches } from "./writers.ts";

export interface View {
  /** Degrees from the left. */
  turn: number;
  /** Degrees above. */
  tilt: number;
  zoom: number;
  x: number;
  y: number;
}

export const HOME_VIEW: View = { turn: 22, tilt: 20, zoom: 1, x: 0, y: 0 };
export const MAX_TEMPERATURE = 2;

const camera: Codec<View> = {
  parse(text) {
    const [turn, tilt, zoom, x, y] = text.split(",").map(parseFloat);
    const valid = [turn, tilt, zoom, x, y].every(Number.isFinite) && zoom > 0;
    return valid ? { turn, tilt, zoom, x, y } : undefined;
  },
  format: ({ turn, tilt, zoom, x, y }) => [turn, tilt, zoom, x, y].map(rounded).join(),
  continuous: true,
};

// In these, `null` leaves the choice to the page.
export const model = linked<string>("model", null, { parse: (text) => text || undefined });
/** In an encoder-decoder. The block and the position count within it. */
export const tower = linked("tower", "decoder", oneOf("decoder", "encoder"));
export const block = linked("block", null, whole);
/** The followed token. */
export const position = linked("position", null, whole);
export const head = linked("head", null, whole);
export const prompt = linked<string>("prompt", null, typedText);
/** What an encoder-decoder's decoder reads after its start token. */
export const target = linked<string>("target", null, typedText);
/** An encoder's second sentence. Empty while its field is open, and nothing is typed there. */
export const pair = linked<string>("pair", null, typedText);
/** The word under each mask of the prompt and the pair. Empty for a mask that was typed. */
export const hidden = linked<string[]>("hidden", [], texts);
/** What a click on a word does, in a model that fills gaps. */
export const click = linked("click", "mask", oneOf("mask", "follow"));
export const chat = linked("chat", null, flag);
export const bos = linked("bos", null, flag);

/** The prompt or target once tokens have been appended: their text might tokenise differently. */
export const ids = linked<number[]>("ids", null, { ...wholes, continuous: true });
/** An encoder's tokens, where no text gives them. A prompt takes their place. */
export const sourceIds = linked("source_ids", null, wholes);
/** With `ids`: where the typed tokens start and stop, and where the written ones start. */
export const spans = linked("spans", null, wholes);
/** With `ids`: what wrote the written ones. */
export const writers = linked<Stretch[]>("writers", [], stretches);
/** `false` takes the positions away. */
export const positions = linked("positions", true);
/** Applied in order. */
export const edits = linked<Edit[]>("edits", [], editList);

/** A part's name without its stack and block. Read it from `shownPart`. */
export const part = linked<string>("part", null, { parse: (text) => text || undefined });
/** From 0, one closed block, to 1, fully apart. */
export const explode = linked("explode", 1, between(0, 1));
export const view = linked("view", HOME_VIEW, camera);
/** A phone opens on the flat view. */
export const flat = linked("flat", globalThis.matchMedia?.("(width < 700px)").matches ?? false);
export const firstToken = linked("first", "thin", oneOf("thin", "full", "hidden"));
export const threads = linked("threads", "attention", oneOf("attention", "carried", "effect"));
export const histogram = linked("histogram", "probabilities", oneOf("probabilities", "logits"));

export const temperature = linked("temperature", 1, between(0, MAX_TEMPERATURE));
/** `null` keeps the whole vocabulary. */
export const topK = linked("top_k", null, { ...positive(), continuous: true });
export const topP = linked("top_p", 1, between(0.01, 1));
/** Write the likeliest token, whatever its chance under those settings. */
export const greedy = linked("greedy", null, flag);
export const seed = linked("seed", 0, { ...whole, continuous: true });

export const PANES = ["rail", "stage", "inspector"] as const;
/** In a narrow window, the one whose turn it is. */
export const pane = linked("pane", "stage", oneOf(...PANES));
/** The id of the panel that takes the whole window. */
export const full = linked("full", null, anyText);
/** The open chapter's own number. */
export const tour = linked("tour", null, whole);
export const sheet = linked("sheet", null, oneOf("compare", "design", "learn"));
/** The position of the token under the pointer. */
export const hovered = signal<number | null>(null);

/** What has left the selection until the next run can say where it belongs. */
export const luggage = signal<Luggage | null>(null);

/** The three settings, as the API names them. `sampling` in shown.ts has those that apply. */
export function chosenSampling() {
  return { temperature: temperature.value, top_k: topK.value ?? undefined, top_p: topP.value };
}

export type Sampling = ReturnType<typeof chosenSampling>;

/** Those that are not at their defaults. */
export const samplingInWords = ({ temperature, top_k, top_p }: Sampling) =>
  [
    temperature !== 1 && `temp. ${temperature}`,
    top_k && `top-k ${top_k}`,
    top_p !== 1 && `top-p ${top_p}`,
  ].filter(Boolean).join(", ");

export function resetView(): void {
  view.value = HOME_VIEW;
}
