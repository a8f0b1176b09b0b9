/** Says what wrote the text, where that is not what is on screen. */

import type { RunSummary } from "../api/types.ts";
import { entries } from "../selection/edits/words.ts";
import { Needs } from "../widgets/needs.tsx";
import { spans } from "../selection/origins.ts";
import { samplingInWords } from "../selection/selection.ts";
import { shown } from "../selection/shown.ts";
import { editsOf, isForced, type Writer } from "../selection/writers.ts";
import { outdated, writeAgain, writer, writtenBy } from "../selection/writing.ts";

function editsInWords(own: Writer, run: RunSummary): string {
  const made = entries(shown.value!.model, editsOf(own), run);
  const listed = made.map(({ words, from, edits: [{ kind, value }] }) =>
    [words, from, kind === "steer" && `at strength ${value}`].filter(Boolean).join(" ")
  );
  return listed.length ? `with edits (${listed.join("; ")})` : "without edits";
}

function drawInWords({ temperature, top_k, top_p = 1, seed = 0 }: Writer): string {
  if (!temperature) return "by taking the likeliest token";
  const cuts = samplingInWords({ temperature: 1, top_k, top_p });
  return `by drawing at temperature ${temperature}, ${cuts && `${cuts}, `}seed ${seed}`;
}

const inWords = (own: Writer, run: RunSummary) => [
  editsInWords(own, run),
  own.positions ? "without positions" : "with positions",
  drawInWords(own),
];

/** In full, for a tooltip. */
export const writersInWords = (run: RunSummary) =>
  writtenBy.value.map((stretch) =>
    `From position ${stretch.start}: ${
      isForced(stretch) ? "chosen by you" : inWords(stretch, run).join(", ")
    }`
  ).join("\n");

function difference(own: Writer, run: RunSummary): string {
  const now = inWords(writer.value, run);
  const saved = own.revision !== writer.value.revision ? ["by another save of the model"] : [];
  return [...saved, ...inWords(own, run).filter((words) => !now.includes(words))].join(", ");
}

export function OtherWriter({ run }: { run: RunSummary }) {
  const stretch = outdated.value;
  if (!stretch) return null;
  const isAll = stretch.start <= spans.value[2] && writtenBy.value.length < 2;
  const said = stretch.unknown
    ? "The link does not say what wrote this."
    : `${isAll ? "This" : "Some of this"} was written ${
      difference(stretch, run) || "with other edits"
    }, unlike the run on screen.`;
  return (
    <div class="other-writer" role="status">
      <p title={said}>{said}</p>
      <Needs ability="write">
        <button type="button" class="button small" onClick={writeAgain}>Write again</button>
      </Needs>
    </div>
  );
}
