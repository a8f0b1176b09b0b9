/** What is being compared. */

import { batch, computed } from "@preact/signals";
import { fetchModel, isDesign } from "../api/client.ts";
import type { ModelDescription } from "../api/types.ts";
import { models, summaryOf } from "../state/catalogue.ts";
import { type Codec, linked, oneOf } from "../state/linked.ts";
import { resource } from "../state/resource.ts";
import { sheet } from "../state/selection.ts";
import { TOPICS } from "./topics.ts";

export const [FEWEST, MOST] = [2, 6];

const modelIds: Codec<string[]> = {
  parse(text) {
    const ids = [...new Set(text.split(",").filter(Boolean))];
    return ids.length >= FEWEST ? ids.slice(0, MOST) : undefined;
  },
};

const OPENING = ["gpt2", "llama-3-8b"];

export const chosen = linked("compare", null, modelIds);

/** A shared server may lack the usual pair, or have only one model. */
export const compared = computed(() =>
  chosen.value ??
    [...new Set([...OPENING.filter(summaryOf), ...models.value.map(({ id }) => id)])]
      .slice(0, FEWEST)
);

export const aspect = linked("aspect", "design", oneOf("design", "counts"));
/** `null` opens the first difference. */
export const topic = linked("topic", null, oneOf(...TOPICS.map(({ id }) => id)));

export interface Column {
  id: string;
  name: string;
  model?: ModelDescription;
  /** Why it has no `model`. */
  refusal?: string;
}

/** A model's description, or the server's reason for giving none. */
export const describe = (id: string, abort?: AbortSignal) =>
  fetchModel(id, abort).then(
    (model) => ({ model, refusal: undefined }),
    (error: Error) => ({ model: undefined, refusal: error.message }),
  );

export const columns = resource((abort) => {
  const designs = compared.value.filter(isDesign);
  return Promise.all(compared.value.map(async (id): Promise<Column> => {
    const { model, refusal } = await describe(id, abort);
    const number = isDesign(id) && designs.length > 1 ? ` ${designs.indexOf(id) + 1}` : "";
    const name = (model?.name ?? id) + number;
    return { id, name, model: model && { ...model, name }, refusal };
  }));
});

export const behind = computed(() =>
  String(columns.value?.map(({ id }) => id)) !== String(compared.value)
);

/** When the comparison is full, it takes the last place. */
export function addToComparison(id: string): void {
  batch(() => {
    if (!compared.value.includes(id)) chosen.value = [...compared.value.slice(0, MOST - 1), id];
    sheet.value = "compare";
  });
}
