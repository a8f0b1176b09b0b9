/** The lines that fetch a section's data without the page. */

import { pythonImports, pythonRun } from "../../../edits/python.ts";
import { RUN_ID, type Source } from "./sources.ts";

export function pythonValue(value: boolean | number | undefined): string {
  if (value === undefined) return "None";
  return typeof value === "number" ? String(value) : value ? "True" : "False";
}

/** The server does not say where a local model lies. */
function loading(id: string): string {
  const [, folder] = id.match(/^local\/(.*)/s) ?? [];
  return `model = exploded.load(${JSON.stringify(folder ?? id)})${
    folder ? "  # The folder that was given to --model." : ""
  }`;
}

export function pythonLines({ recipe, python, posted }: Source): string {
  const needsRun = /(?<!\.)\brun\b/.test(python.at(-1)!);
  return [
    "import exploded",
    ...needsRun || posted ? pythonImports(recipe) : [],
    ...python.slice(0, -1),
    loading(recipe.model),
    ...needsRun ? [`run = ${pythonRun(recipe)}`] : [],
    `values = ${python.at(-1)}`,
  ].join("\n");
}

function shellQuoted(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

interface Server {
  origin: string;
  accessToken: string | null;
}

/** Posting the recipe makes sure that the server knows the run. */
export function curlLines(server: Server, { recipe, path, posted }: Source, file: string): string {
  const { origin, accessToken } = server;
  const admitted = accessToken ? ` -H ${shellQuoted(`Authorization: Bearer ${accessToken}`)}` : "";
  const posting = (url: string, file: string, body: object) =>
    `curl -s ${url} -o ${file}${admitted} -H 'Content-Type: application/json' \\\n` +
    `  -d ${shellQuoted(JSON.stringify(body))}`;
  if (posted) return posting(origin + path, file, posted);
  const post = path.startsWith("/api/runs/")
    ? [posting(`${origin}/api/runs`, "run.json", recipe)]
    : [];
  const url = shellQuoted(origin + path).replace(`/${RUN_ID}/`, `/'"$(cut -d'"' -f4 run.json)"'/`);
  return [...post, `curl -s -o ${file}${admitted} \\`, `  ${url}`].join("\n");
}
