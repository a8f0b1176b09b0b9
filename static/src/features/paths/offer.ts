/** The answer on show, as a file and as the lines that fetch it. */

import type { Found } from "../../selection/paths/measuring.ts";
import { pythonRun } from "../../widgets/data/python.ts";
import { pythonValue } from "../../widgets/data/snippets.ts";
import { aboutRun, type Source } from "../../widgets/data/sources.ts";

export function pathsSource({ shown, answer, options, second }: Found): Source {
  const { mode, toward, against, position } = answer;
  const given = [
    ...mode === "effect" ? [toward!.id, `against=${pythonValue(against?.id)}`] : [`mode="${mode}"`],
    `position=${position}`,
    ...second ? [`source=${pythonRun(second)}`] : [],
  ];
  return { ...aboutRun(shown, "paths", options, `run.paths(${given.join(", ")})`), second };
}
