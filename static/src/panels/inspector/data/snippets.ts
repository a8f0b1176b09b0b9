/** The lines that fetch a section's data without the page. */

import { RUN_ID, type Source } from "./sources.ts";

export function pythonValue(value: boolean | number | undefined): string {
  if (value === undefined) return "None";
  return typeof value === "number" ? String(value) : value ? "True" : "False";
}

/** JSON's strings and lists are also Python's. */
export function pythonLines({ recipe, python }: Source): string {
  const { model, prompt, ids, bos, chat, positions } = recipe;
  const given = [JSON.stringify(ids ?? prompt)];
  if (typeof bos === "boolean") given.push(`bos=${pythonValue(bos)}`);
  if (chat) given.push("chat=True");
  if (positions === false) given.push("edits=exploded.edits.without_positions(model.graph)");
  return [
    "import exploded",
    ...python.slice(0, -1),
    `model = exploded.load(${JSON.stringify(model)})`,
    ...python.at(-1)!.match(/\brun\b/) ? [`run = model.run(${given.join(", ")})`] : [],
    `values = ${python.at(-1)}`,
  ].join("\n");
}

function shellQuoted(text: string): string {
  return `'${text.replaceAll("'", "'\\''")}'`;
}

/** Posting the recipe makes sure that the server knows the run. */
export function curlLines(origin: string, { recipe, path }: Source, file: string): string {
  const post = [
    `curl -s ${origin}/api/runs -o run.json -H 'Content-Type: application/json' \\`,
    `  -d ${shellQuoted(JSON.stringify(recipe))}`,
  ];
  const url = shellQuoted(origin + path).replace(`/${RUN_ID}/`, `/'"$(cut -d'"' -f4 run.json)"'/`);
  return [...path.startsWith("/api/runs/") ? post : [], `curl -s -o ${file} \\`, `  ${url}`]
    .join("\n");
}
