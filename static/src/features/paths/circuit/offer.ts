/** The circuit on show, as a file and as the lines that find it again. */

import type { Schemas } from "../../../api/types.ts";
import type { Drawn } from "../../../selection/circuits/finding.ts";
import { pythonRun } from "../../../widgets/data/python.ts";
import { pythonValue } from "../../../widgets/data/snippets.ts";
import type { Source } from "../../../widgets/data/sources.ts";

export function circuitSource({ question, answer, edges }: Drawn): Source {
  const recipe: Schemas["CircuitRecipe"] = JSON.parse(question);
  const pairs = recipe.pairs.map((pair, at) => {
    const words = `${answer.toward[at].id}, ${pythonValue(answer.against[at]?.id)}`;
    const given = [pythonRun(pair), pythonRun(pair.source), words];
    return `    exploded.Pair(\n        ${given.join(",\n        ")},\n    ),\n`;
  });
  return {
    label: "circuit",
    path: "/api/circuits",
    posted: recipe,
    recipe: { model: recipe.model },
    first: `found = exploded.circuit([\n${pairs.join("")}])`,
    python: [`found.edges[:${answer.edges.length}]`],
    figure: `plot.circuit(found, ${edges.length})`,
    load: () => Promise.resolve(answer),
  };
}
