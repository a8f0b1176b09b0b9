/** What the legend says of the threads that stand out: a trace's, or else attention's. */

import { termKey } from "../trace/key.ts";
import type { Trace } from "../trace/sites.ts";
import type { Looks } from "./subject.ts";
import { threadKey } from "./threads.ts";

/** `signs` is what the two colours mean, where threads have a sign. */
export function keyOf(looks: Looks, trace: Trace | null) {
  if (trace) {
    return { ...termKey(trace), signs: { title: "The term", words: ["adds", "takes away"] } };
  }
  const signs = looks.before
    ? { title: "After the edits", words: ["more", "less"] }
    : looks.effect && { title: "The thread", words: ["raises it", "lowers it"] };
  return { ...threadKey(looks), signs };
}
