/** The lines that fetch a tensor without the page. */

import type { Recipe } from "../../api/types.ts";

/** JSON's strings and lists are also Python's. */
export function pythonLines({ model, prompt, ids }: Recipe, name: string, index?: string): string {
  return [
    "import exploded",
    `model = exploded.load(${JSON.stringify(model)})`,
    `run = model.run(${JSON.stringify(ids ?? prompt)})`,
    `values = run["${name}"${index ? `, ${index.replaceAll(",", ", ")}` : ""}]`,
  ].join("\n");
}

function shellQuoted(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

/** The first line makes sure that the server knows the run. */
export function curlLines(origin: string, recipe: Recipe, path: string, file: string): string {
  return [
    `curl -s ${origin}/api/runs -o run.json -H 'Content-Type: application/json' \\`,
    `  -d ${shellQuoted(JSON.stringify(recipe))}`,
    `curl -s -o ${file} \\`,
    `  ${shellQuoted(origin + path)}`,
  ].join("\n");
}
