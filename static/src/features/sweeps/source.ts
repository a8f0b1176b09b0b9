/** A sweep's data, with the lines that make it again. */

import { pythonOn, pythonRun } from "../../widgets/data/python.ts";
import type { Source } from "../../widgets/data/sources.ts";
import type { Swept } from "../../selection/sweeps/state.ts";

const tokenId = (token?: number | string | null) =>
  typeof token === "string" ? `model.answer_id(${JSON.stringify(token)})` : token ?? "None";

/** In Python, the map that is drawn: one pair's, or with `null` their mean. */
export function sweepSource(sweep: Swept, drawn: number | null): Source {
  const { recipe, settings: _, edits: __, ...result } = sweep;
  const { model, kind, positions, edits, source_model: other } = recipe;
  const pairs = recipe.pairs.map(({ source, toward, against, ...prompt }) => {
    const given = [
      pythonRun({ ...prompt, positions, edits }),
      other
        ? pythonOn(pythonRun({ ...source ?? prompt, positions }), { model: other, positions })
        : source
        ? pythonRun({ ...source, positions })
        : "None",
      `${tokenId(toward)}, ${tokenId(against)}`,
    ];
    return `    exploded.Pair(\n        ${given.join(",\n        ")},\n    ),\n`;
  });
  return {
    label: kind,
    path: "/api/sweeps",
    posted: recipe,
    recipe: { model, edits },
    first: `swept = exploded.sweep("${kind}", [\n${pairs.join("")}])`,
    python: [drawn === null ? "swept.changes.mean(axis=0)" : `swept.changes[${drawn}]`],
    figure: drawn === null
      ? "plot.sweep(swept)"
      : `plot.sweep(swept.results[${drawn}], unedited=swept.pairs[${drawn}].unedited, across="${
        kind === "patch_stream" ? "position" : "head"
      }")`,
    load: () => Promise.resolve(result),
  };
}
