/** A view holds only what it shows. A test holds this to `lesson/on_show.py`, which exports use. */

import { isDesign, stepIn } from "../../api/models.ts";
import { readRecords, writeRecords } from "../../basics/records.ts";

/** Where the page is in a lesson or in the tour, which is no part of a view. */
export const PLACE = ["lesson", "slide", "tour", "before_tour", "before_experiment"];
const COUNTING = ["number_type", "context_length", "batch_size"];
/** A comparison covers all else. */
export const COMPARISON = ["sheet", "compare", "aspect", "topic", ...COUNTING];
/** So does Learn. A model that is a step of a run keeps these, for the way back. */
export const LEARNING = [
  ...["training", "own_text", "steps", "step", "letters", "drawn_heads", "overlaid"],
  ...["weight", "weight_cell"],
];
export const RUN = [
  "prompt",
  "target",
  "ids",
  "source_ids",
  "spans",
  "edits",
  "writers",
  "pair",
  "hidden",
];
const PAIRS = ["word", "rival", "pairs"];
const SWEEP = [
  ...["sweep", "sweep_values", "sweep_window", "sweep_to", "sweep_measure"],
  ...["sweep_edited", "swept"],
];

export const isComparison = (link: string) => new URLSearchParams(link).get("sheet") === "compare";

/** The page keeps these while their panels are closed. */
function hidden(fields: URLSearchParams): string[] {
  const is = (name: string, value: string) => fields.get(name) === value;
  const designed = isDesign(fields.get("model") ?? "");
  // A blueprint has no tools. The page saves a run with its prompt.
  const runs = !designed &&
    ["prompt", "ids", "source_ids", "swept"].some((name) => fields.has(name));
  const uses = (tool: string) => runs && is("mode", "edit") && is("tool", tool);
  const [tracing, why] = [is("mode", "trace"), is("trace", "word")];
  const by = is("whole", "on") ? fields.get("by") ?? "cut" : null;
  const sloped = is("plates", "gradient") || is("plates", "product");
  const unpatched = ["zero", "mean", "noise"].some((values) => is("sweep_values", values)) ||
    is("sweep", "ablate_heads") && !is("sweep_values", "patch");
  const patches = uses("patch") || uses("sweep") && !unpatched;
  const across = is("from_baseline", "on") && !!fields.get("baseline");
  const shown: [string[], boolean][] = [
    [PLACE, false],
    [[...LEARNING, "slowly"], is("sheet", "learn") || !!stepIn(fields.get("model"))],
    [["own_text"], !!fields.get(is("sheet", "learn") ? "training" : "model")?.startsWith("text-")],
    [COMPARISON.slice(1), false],
    [RUN, !designed],
    [["source_ids"], !fields.has("prompt")],
    [["writers"], fields.has("ids")],
    [["from"], designed && is("sheet", "design")],
    [SWEEP, uses("sweep")],
    [PAIRS, uses("sweep") || by === "circuit"],
    [["edges"], by === "circuit"],
    [
      ["word", "rival"],
      by === "circuit" || !is("sweep_measure", "loss") && !is("sweep_measure", "kl"),
    ],
    [["baseline"], !designed],
    [["from_baseline"], patches && across],
    [["source"], by === "patch" || by === "circuit" || patches && !across],
    [["by", "count", "thread"], by !== null],
    [["walk", "terms", "slice"], tracing && !why],
    [
      ["toward", "against"],
      tracing && why || is("threads", "effect") || sloped || by === "cut" || by === "patch",
    ],
    [["built", "text", "tokenizer"], is("tab", "pieces")],
    [["words", "sum"], is("tab", "meanings")],
    [["track"], !tracing && !is("mode", "edit") && !is("mode", "baseline") && is("tab", "lens")],
  ];
  return shown.flatMap(([names, isShown]) => isShown ? [] : names);
}

function without(names: string[], pairs: string): string {
  const types = { prompt: "string", source: "string", word: "string", rival: "string" };
  const records = readRecords(pairs, types) ?? [];
  records.forEach(({ settings }) => names.forEach((name) => delete settings[name]));
  return writeRecords(records);
}

/** The other fields stay as they are spelled, so that an export can still name a mistake in one. */
export function onShow(link: string): string {
  const fields = new URLSearchParams(link);
  const [covered, unseen] = [isComparison(link), hidden(fields)];
  return link.split("&").flatMap((piece) => {
    const [[name, value] = ["", ""]] = new URLSearchParams(piece);
    if (fields.get("sheet") === "learn" && !["sheet", ...LEARNING].includes(name)) return [];
    if (covered ? !COMPARISON.includes(name) : unseen.includes(name)) return [];
    const gone = ["source", "word", "rival"].filter((own) => unseen.includes(own));
    return name === "pairs" && gone.length
      ? String(new URLSearchParams({ pairs: without(gone, value) }))
      : piece;
  }).join("&");
}
