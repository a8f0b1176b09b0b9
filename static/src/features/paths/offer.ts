/** The answer on show, as a file and as the lines that fetch it. */

import type { Found } from "../../selection/paths/measuring.ts";
import { pythonRun } from "../../widgets/data/python.ts";
import { pythonValue } from "../../widgets/data/snippets.ts";
import { aboutRun, type Source } from "../../widgets/data/sources.ts";

export function pathsSource({ shown, answer, options, second }: Found): Source {
  const { toward, against, position } = answer;
  if (!toward) {
    const imports = "from exploded.analysis.paths import heaviest";
    return aboutRun(shown, "paths", options, imports, `heaviest(run, ${position})`);
  }
  const source = second ? `, source=${pythonRun(second)}` : "";
  const call = `run.paths(${toward.id}, ${pythonValue(against?.id)}, ${position}${source})`;
  return { ...aboutRun(shown, "paths", options, call), second, figure: "plot.paths(values)" };
}
