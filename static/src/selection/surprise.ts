/** Each token's surprise, as a tint. */

import { computed } from "@preact/signals";
import { askRun } from "../api/client.ts";
import { greatest } from "../basics/arrays.ts";
import { formatValue } from "../basics/numbers.ts";
import { linked, oneOf } from "./linked.ts";
import { resource } from "./resource.ts";
import { shown, shownRun } from "./shown.ts";
import type { Tint } from "./tint.ts";
import { writes } from "../model/task.ts";

export const tintedBy = linked("tint", "attention", oneOf("attention", "surprise"));

const asked = computed(() =>
  tintedBy.value === "surprise" && shown.value && writes(shown.value.model) ? shownRun.value : null
);

const measured = resource((abort) => {
  const run = asked.value;
  return run && askRun(run, "losses", {}, abort).then((answer) => ({ run, ...answer }));
});

/** The chips stay plain until this run's losses arrive. */
export const surprise = computed((): Tint | null => {
  const run = asked.value;
  if (!run) return null;
  const plain = { run, title: "Perplexity …", caption: "Tint: surprise, in nats", values: [] };
  if (measured.value?.run !== run) return { ...plain, words: () => "surprise …" };
  const { losses, perplexity } = measured.value;
  const values = losses.map((loss) => loss ?? NaN);
  const figure = perplexity === null ? "not finite" : formatValue(perplexity);
  return {
    ...plain,
    title: losses.length > 1 ? `Perplexity ${figure}` : "No perplexity yet",
    values,
    // A blind guess's, so that a text with no surprises stays pale.
    full: Math.max(Math.log(shown.peek()!.model.sizes.vocabulary), greatest(values)),
    words: (at) =>
      losses[at] !== null
        ? `surprise ${formatValue(losses[at])} nats`
        : at
        ? "surprise not finite"
        : "first, so not predicted",
  };
});
