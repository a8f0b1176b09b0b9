/** What the legend says of the threads that stand out: a trace's, attention's or a router's. */

import { greatest } from "../../../basics/arrays.ts";
import { CUT_OFF } from "../plan/columns.ts";
import type { Trace } from "../plan/sites.ts";
import { formatRough, unit } from "./figures.ts";
import { fullVisit, routedToken, visitWidth } from "./routing.ts";
import type { Looks, Subject } from "./subject.ts";
import { threadWidth } from "./threads.ts";
import { fullSize } from "./weighing.ts";

const largest = ({ terms }: Trace) => greatest(terms.map(({ value }) => value)) || 1;

/** In pixels. */
export const termWidth = (value: number, trace: Trace) =>
  0.7 + 3.8 * unit(Math.abs(value) / largest(trace));

const termKey = (trace: Trace) => ({
  title: "Size of term",
  ticks: [0.2, 1].map((share) => share * largest(trace))
    .map((size) => ({ width: termWidth(size, trace), text: formatRough(size) })),
  cut: trace.previous ? "Dashed: the step before" : "Click a tag to go on",
  signs: { title: "The term", words: ["adds", "takes away"] },
});

const changeTitle = ({ ofModels }: Looks) => ofModels ? "Against the baseline" : "After the edits";

function threadKey(looks: Looks) {
  const [{ before, effect, carried }, full] = [looks, fullSize(looks)];
  const measure = effect ? "Direct effect" : carried ? "Length carried" : null;
  return {
    title: before
      ? `Change in ${measure?.toLowerCase() ?? "attention"}`
      : measure ?? "Attention weight",
    ticks: [0.1, 0.5, 1].map((share) => (
      { width: threadWidth(share), text: formatRough(share * full) }
    )),
    cut: `Under ${formatRough(CUT_OFF * full)}: not drawn`,
    signs: before
      ? { title: changeTitle(looks), words: ["more", "less"] }
      : effect && { title: "The thread", words: ["raises it", "lowers it"] },
  };
}

function routeKey(looks: Looks, { recording }: Subject) {
  const { before, position } = looks;
  const route = recording!.routing?.routes.get(routedToken(recording!, position));
  const full = route && fullVisit(route);
  return {
    title: before ? "Change in weight" : "Expert’s weight",
    ticks: full
      ? [0.2, 1].map((share) => ({ width: visitWidth(share), text: formatRough(share * full) }))
      : [],
    cut: before ? "Dashed: no longer chosen" : "The rest do no work",
    signs: before && { title: changeTitle(looks), words: ["more", "less"] },
  };
}

/** With attention folded, the only threads are those to the experts. */
export const showsAttention = ({ layers }: Subject) =>
  layers.some(({ kind }) => kind === "attention");

/** `signs` is what the two colours mean, where threads have a sign. */
export const keyOf = (looks: Looks, subject: Subject) =>
  subject.trace
    ? termKey(subject.trace)
    : showsAttention(subject)
    ? threadKey(looks)
    : routeKey(looks, subject);
