/** What a back end may be able to do, and what to call it where it cannot. */

const ABILITIES = {
  run: "A new run",
  type: "Running other text",
  write: "Writing",
  draw: "Another draw",
  edit: "A new edit",
  sweep: "A new edit or a sweep",
  trace: "Tracing a number",
  retrace: "Tracing other numbers",
  search: "Asking about another word",
  design: "A new design",
  models: "Another model",
  train: "Another training run",
  tabulate: "Making a table",
  author: "Changing the lesson",
};

export type Ability = keyof typeof ABILITIES;

export const nameOf = (ability: Ability) => ABILITIES[ability];

/** The back end has no answer. It is no fault. */
export class NotHeld extends Error {
  constructor(what = "This") {
    super(`${what} needs the engine, which a lesson's file does not have.`);
  }
}
