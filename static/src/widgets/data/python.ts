/** A recipe as Python, given `exploded`, `model` and NumPy's `s_`. */

import { stepIn } from "../../api/models.ts";
import type { Recipe, Schemas } from "../../api/types.ts";
import { catalogue, summaryOf } from "../../selection/catalogue.ts";
import { type EditRecipe, FROM_RUN, KERNEL, receivers } from "../../selection/edits/edit.ts";
import { ownText, settingsIn } from "../../selection/learn/link.ts";

/** JSON's strings, numbers and lists are also Python's. */
const literal = JSON.stringify;

/** What `exploded.load` takes for the model with this id. */
export function pythonName(model: string): string {
  const local = model.startsWith("local/") &&
    (catalogue.value?.folders?.[model] ?? summaryOf(model)?.name);
  return literal(local || model);
}

/** A training step has no files, so its model is trained again. `null` for any other model. */
export function pythonStep(model: string): string | null {
  const step = stepIn(model);
  if (!step) return null;
  const { task, ...numbers } = settingsIn(step.run)!;
  const given = { ...numbers, steps: step.number, ...task === "text" && { text: ownText.value } };
  const named = Object.entries(given).map(([name, value]) => `${name}=${literal(value)}`);
  const steps = `exploded.train(${literal(task)}, ${named.join(", ")})`;
  return `next(step.model for step in ${steps} if step.number == ${step.number})`;
}

/** The same tokens as `run`'s, in another model. */
export function pythonOn(run: string, { model, positions }: Pick<Recipe, "model" | "positions">) {
  const edits = positions === false ? ", exploded.edits.without_positions(model.graph)" : "";
  return `${run}.on(${pythonStep(model) ?? `exploded.load(${pythonName(model)})`}${edits})`;
}

const pythonIndex = (index?: string) => index ? `s_[${index.replaceAll(",", ", ")}]` : "()";

export const pythonReceivers = (to: string) =>
  `{${
    receivers(to).map(({ name, index }) => `${literal(name)}: ${pythonIndex(index)}`).join(", ")
  }}`;

function pythonEdit(recipe: EditRecipe, run: Schemas["Prompt"] & Partial<Recipe>): string {
  const { positions, target, prompt, ids } = run;
  const { kind, name, index, value, source, baseline, at, seed, length, held } = recipe;
  if (held === KERNEL) return `exploded.Edit.set(${literal(name)}, (), yours)`;
  if (held) return `exploded_app.notebook.held(${literal(held)})`;
  const until = <T>(tokens: T) =>
    Array.isArray(tokens) ? tokens.slice(0, length ?? undefined) : tokens;
  const own = target == null ? { ids: until(ids) } : { target: until(target) };
  const readsOwn = recipe.model || FROM_RUN.some((each) => each === kind);
  const prompts = [source ?? (readsOwn ? { ...run, ...own, edits: [] } : null), baseline];
  const runs = prompts.flatMap((prompt) => prompt ? [pythonRun({ ...prompt, positions })] : []);
  const given = [
    literal(name),
    pythonIndex(index),
    ...recipe.model ? [pythonOn(runs[0], { model: recipe.model, positions })] : runs,
    ...value === undefined ? [] : [literal(value)],
    ...at == null ? [] : [`at=${at}`],
    ...seed == null ? [] : [`seed=${seed}`],
  ];
  const edit = `exploded.Edit.${kind}(${given.join(", ")})`;
  const sourceLength = target == null ? "" : `, len(model.encode(${literal(ids ?? prompt)}))`;
  return length ? `*model.fix([${edit}], ${length}${sourceLength})` : edit;
}

export function pythonRun(recipe: Schemas["Prompt"] & Partial<Recipe>): string {
  const { prompt, ids, pair, target, bos, chat, positions, edits = [] } = recipe;
  const given = [literal(ids ?? prompt)];
  if (pair) given.push(`pair=${literal(pair)}`);
  if (target?.length) given.push(`target=${literal(target)}`);
  if (typeof bos === "boolean") given.push(`bos=${bos ? "True" : "False"}`);
  if (chat) given.push("chat=True");
  const made = [
    ...positions === false ? ["*exploded.edits.without_positions(model.graph)"] : [],
    ...edits.map((edit, at) => {
      const own = pythonEdit(edit, recipe);
      if (!edit.to) return own;
      const before = pythonRun({ ...recipe, edits: edits.slice(0, at) });
      return `*${before}.along([${own}], ${pythonReceivers(edit.to)})`;
    }),
  ];
  if (made.length) given.push(`edits=[\n${made.map((edit) => `    ${edit},\n`).join("")}]`);
  return `model.run(${given.join(", ")})`;
}

/** What `pythonRun` needs besides `exploded`. */
export const pythonImports = ({ edits = [] }: Recipe) => [
  ...edits.some(({ held }) => held && held !== KERNEL) ? ["import exploded_app.notebook"] : [],
  ...edits.some(({ index, held, to }) => index && !held || to) ? ["from numpy import s_"] : [],
];
