/** What is left to tell two designs apart, when they make the same choices. */

import type { ModelDescription } from "../../../api/types.ts";
import type { Topic } from "./topics.ts";

export const CONSTANTS = "constants";

/** Counts has these. */
const SIZES = /^(width|(encoder_)?blocks|(kv_)?heads|head_width|units|vocabulary|context)$/;

/** Each setting as text, by its path. A deeper model lists the same windows more times. */
function settings(value: unknown, path = ""): [string, string][] {
  if (value?.constructor === Object) {
    return Object.entries(value).filter(([key]) => path || !SIZES.test(key))
      .flatMap(([key, own]) => settings(own, path ? `${path}.${key}` : key));
  }
  const shown = path === "windows" ? [...new Set(value as unknown[])].filter(Boolean) : value;
  return [[path, String(shown ?? "").replaceAll(",", ", ") || "none"]];
}

export function constantsOf(models: ModelDescription[]): Topic {
  const of = (model: ModelDescription) => new Map(settings(model.spec));
  const all = models.map(of);
  const differing = [...new Set(all.flatMap((own) => [...own.keys()]))]
    .filter((path) => new Set(all.map((own) => own.get(path) ?? "none")).size > 1);
  return {
    id: CONSTANTS,
    title: "Constants",
    usual: "",
    explanation: "These models make the same choices, but with other settings of them.",
    choice(model) {
      const values = differing.map((path) => of(model).get(path) ?? "none");
      const listed = differing.map((path, at) => `${path.replace(/[._]/g, " ")}: ${values[at]}`);
      const place = all.findIndex((own) =>
        differing.every((path, at) => (own.get(path) ?? "none") === values[at])
      );
      return { name: listed.length ? `Set ${place + 1}` : "", figures: `${listed.join("; ")}.` };
    },
  };
}
