/** A sweep's data, with the lines that make it again. */

import { pythonRun } from "../edits/python.ts";
import type { Source } from "../panels/inspector/data/sources.ts";
import type { Swept } from "./state.ts";

const tokenId = (token?: number | string | null) =>
  typeof token === "string" ? `model.token_id(${JSON.stringify(token)})` : token ?? "None";

export function sweepSource({ recipe, settings: _, ...result }: Swept): Source {
  const { model, kind, positions, edits } = recipe;
  const pairs = recipe.pairs.map(({ source, toward, against, ...prompt }) => {
    const given = [
      pythonRun({ ...prompt, positions, edits }),
      source ? pythonRun({ ...source, positions }) : "None",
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
    python: ["swept.results"],
    figure: "plot.sweep(swept)",
    load: () => Promise.resolve(result),
  };
}
