/** The lines that fetch a section's data without the page. */

import type { ModelDescription } from "../../api/types.ts";
import { pythonImports, pythonRun, pythonStep } from "./python.ts";
import type { Source } from "./sources.ts";

export function pythonValue(value: boolean | number | undefined): string {
  if (value === undefined) return "None";
  return typeof value === "number" ? String(value) : value ? "True" : "False";
}

/** The model as the page knows it. A shared server and a lesson's file tell no `folder`. */
type Known = ModelDescription & { folder?: string };

function loading(id: string, { name, sizes, stacks, folder }: Known): string {
  const load = (what: string) => `exploded.load(${JSON.stringify(what)})`;
  if (!id.startsWith("local/")) return pythonStep(id) ?? load(id);
  if (folder) return load(folder);
  // A block alone has rows of input, where others have a vocabulary.
  return "row" in sizes
    ? `exploded.packed_block(weights, ${pythonValue(stacks[0].causal)}).model(x)` +
      "  # Your buffer and x."
    : `${load(name)}  # Give the path of your copy of this folder.`;
}

export function pythonLines(source: Source, model: Known): string {
  const { recipe, python, posted, first, figure } = source;
  const needsRun = !posted && /(?<!\.)\brun\b/.test(first ?? python.at(-1)!);
  return [
    "import exploded",
    ...figure ? ["from exploded import plot"] : [],
    ...needsRun || posted ? pythonImports(recipe) : [],
    ...python.slice(0, -1),
    `model = ${loading(recipe.model, model)}`,
    ...needsRun ? [`run = ${pythonRun(recipe)}`] : [],
    ...first ? [first] : [],
    `values = ${python.at(-1)}`,
    ...figure ? [figure] : [],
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
export function curlLines(server: Server, source: Source, file: string): string {
  const { recipe, second, path, posted } = source;
  const { origin, accessToken } = server;
  const admitted = accessToken ? ` -H ${shellQuoted(`Authorization: Bearer ${accessToken}`)}` : "";
  const posting = (url: string, file: string, body: object) =>
    `curl -s ${url} -o ${file}${admitted} -H 'Content-Type: application/json' \\\n` +
    `  -d ${shellQuoted(JSON.stringify(body))}`;
  if (posted) return posting(origin + path, file, posted);
  const post = path.startsWith("/api/runs/")
    ? [posting(`${origin}/api/runs`, "run.json", recipe)]
    : [];
  if (second) post.push(posting(`${origin}/api/runs`, "second.json", second));
  const url = shellQuoted(origin + path);
  return [...post, `curl -s -o ${file}${admitted} \\`, `  ${url}`].join("\n");
}
