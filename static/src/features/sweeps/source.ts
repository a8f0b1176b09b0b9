/** A sweep's data, with the lines that make it again. */

import { pythonOn, pythonReceivers, pythonRun } from "../../widgets/data/python.ts";
import type { Source } from "../../widgets/data/sources.ts";
import type { Swept } from "../../selection/sweeps/state.ts";

const tokenId = (token?: number | string | null) =>
  typeof token === "string" ? `model.answer_id(${JSON.stringify(token)})` : token ?? "None";

/** In Python, the map that is drawn: one pair's, or with `null` their mean. */
export function sweepSource(sweep: Swept, drawn: number | null): Source {
  const { recipe, settings: _, edits: __, ...result } = sweep;
  const { model, kind, positions, edits, source_model: other, values, window, to, measure } =
    recipe;
  const settings = [
    values && `values="${values}"`,
    window && `window=${window}`,
    to && `to=${pythonReceivers(to)}`,
    measure && `measure="${measure}"`,
  ].flatMap((each) => each ? `, ${each}` : []).join("");
  // A mean and noise are of the unedited run.
  const ofUnedited = edits && (values === "mean" || values === "noise");
  const pairs = recipe.pairs.map(({ source, toward, against, ...prompt }) => {
    const given = [
      pythonRun({ ...prompt, positions, edits }),
      other
        ? pythonOn(pythonRun({ ...source ?? prompt, positions }), { model: other, positions })
        : source || ofUnedited
        ? pythonRun({ ...source ?? prompt, positions })
        : "None",
      `${tokenId(toward)}, ${tokenId(against)}`,
    ];
    return `    exploded.Pair(\n        ${given.join(",\n        ")},\n    ),\n`;
  });
  return {
    label: /^\w+$/.test(kind) ? kind : "sweep",
    path: "/api/sweeps",
    posted: recipe,
    recipe: { model, edits },
    first: `swept = exploded.sweep(${JSON.stringify(kind)}, [\n${pairs.join("")}]${settings})`,
    python: [
      ...to ? ["from numpy import s_"] : [],
      ...drawn === null ? [] : ["from dataclasses import replace"],
      drawn === null ? "swept.changes.mean(axis=0)" : `swept.changes[${drawn}]`,
    ],
    figure: drawn === null
      ? "plot.sweep(swept)"
      : `plot.sweep(replace(swept, results=swept.results[[${drawn}]], pairs=(swept.pairs[${drawn}],)))`,
    load: () => Promise.resolve(result),
  };
}
