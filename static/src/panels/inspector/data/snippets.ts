/** The lines that fetch a section's data without the page. */

import { pythonImports, pythonRun } from "../../../edits/python.ts";
import { RUN_ID, type Source } from "./sources.ts";

export function pythonValue(value: boolean | number | undefined): string {
  if (value === undefined) return "None";
  return typeof value === "number" ? String(value) : value ? "True" : "False";
}

export function pythonLines({ recipe, python, posted }: Source): string {
  const needsRun = /(?<!\.)\brun\b/.test(python.at(-1)!);
  return [
    "import exploded",
    ...needsRun || posted ? pythonImports(recipe) : [],
    ...python.slice(0, -1),
    `model = exploded.load(${JSON.stringify(recipe.model)})`,
    ...needsRun ? [`run = ${pythonRun(recipe)}`] : [],
    `values = ${python.at(-1)}`,
  ].join("\n");
}

function shellQuoted(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

function posting(url: string, file: string, body: object): string {
  return `curl -s ${url} -o ${file} -H 'Content-Type: application/json' \\\n` +
    `  -d ${shellQuoted(JSON.stringify(body))}`;
}

/** Posting the recipe makes sure that the server knows the run. */
export function curlLines(origin: string, { recipe, path, posted }: Source, file: string): string {
  if (posted) return posting(origin + path, file, posted);
  const post = [posting(`${origin}/api/runs`, "run.json", recipe)];
  const url = shellQuoted(origin + path).replace(`/${RUN_ID}/`, `/'"$(cut -d'"' -f4 run.json)"'/`);
  return [...path.startsWith("/api/runs/") ? post : [], `curl -s -o ${file} \\`, `  ${url}`]
    .join("\n");
}
