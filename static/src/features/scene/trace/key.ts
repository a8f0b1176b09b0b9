/** How a term's size becomes a thread's thickness. */

import { greatest } from "../../../basics/arrays.ts";
import { formatRough } from "../drawing/figures.ts";
import { unit } from "../drawing/finite.ts";
import type { Trace } from "./sites.ts";

const largest = ({ terms }: Trace) => greatest(terms.map(({ value }) => value)) || 1;

/** In pixels. */
export const termWidth = (value: number, trace: Trace) =>
  0.7 + 3.8 * unit(Math.abs(value) / largest(trace));

export const termKey = (trace: Trace) => ({
  title: "Size of term",
  ticks: [0.2, 1].map((share) => share * largest(trace))
    .map((size) => ({ width: termWidth(size, trace), text: formatRough(size) })),
  cut: trace.previous ? "Dashed: the step before" : "Click a tag to go on",
});
