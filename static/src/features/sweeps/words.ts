/** A sweep's choices, in words. */

import type { ModelDescription, SweepRecipe } from "../../api/types.ts";
import { capitalised } from "../../basics/visible.ts";
import { patched } from "../../selection/edits/edit.ts";
import { firstWithRole, shortOf, type Values, valuesOf } from "../../selection/sweeps/choices.ts";

export const VERBS: Record<Values, { does: string; done: string; about(from: string): string }> = {
  patch: {
    does: "Patch",
    done: "patched",
    about: (from) => `Each in turn takes its values from ${from}.`,
  },
  zero: { does: "Switch off", done: "switched off", about: () => "Each in turn is set to zero." },
  mean: {
    does: "Average",
    done: "averaged",
    about: () => "Each in turn is set to its mean over the tokens after the first.",
  },
  noise: {
    does: "Add noise to",
    done: "with noise",
    about: () => "Each in turn gets noise as wide as its own values, with a fixed seed.",
  },
};

export const MEASURES = {
  loss: "Measures the mean surprise of the prompt's own tokens, in nats",
  kl: "Measures how far the prediction moves from the unedited one, in nats",
};

/** What the page offers to sweep. One that `sends` can start a path. */
export function swept(model: ModelDescription) {
  const withRole = (role: string) => firstWithRole(model, role);
  const write = (kind: "attention" | "mlp") => {
    const [edit] = patched({ kind, model, stack: model.stacks[0].name, block: 0 }, {});
    return model.parts.find(({ name }) => name === edit?.name);
  };
  const mixes = withRole("router");
  return [
    { part: withRole("mix"), each: "each head", sends: true },
    { part: withRole("query"), each: "each head's queries" },
    { part: withRole("key"), each: "each head's keys" },
    { part: withRole("value"), each: "each head's values" },
    { part: withRole("pattern"), each: "each head's pattern" },
    { part: withRole("stream"), each: "the stream at each token", sends: true },
    { part: write("attention"), each: "attention at each token", sends: true },
    { part: write("mlp"), each: `the ${mixes ? "experts" : "MLP"} at each token`, sends: true },
    { part: mixes ? undefined : withRole("units"), each: "each MLP unit" },
  ].flatMap(({ part, ...rest }) => part ? [{ part, ...rest }] : []);
}

export function titleOf(model: ModelDescription, recipe: SweepRecipe): string {
  const short = shortOf(model, recipe.kind);
  const each = swept(model).find(({ part }) => part.short === short)?.each;
  return `${each ? capitalised(each) : short}, ${VERBS[valuesOf(recipe)].done}`;
}
