/** What is being compared. */

import { batch, computed } from "@preact/signals";
import { fetchModel, isDesign } from "../api/client.ts";
import { returns } from "../api/patience.ts";
import type { ModelDescription } from "../api/types.ts";
import { models, summaryOf } from "./catalogue.ts";
import { explain } from "./faults.ts";
import { type Codec, linked, oneOf, positive } from "./linked.ts";
import { resource } from "./resource.ts";
import { sheet } from "./selection.ts";
import { CONSTANTS } from "../model/roles/designs/constants.ts";
import { OTHER, TOPICS } from "../model/roles/designs/topics.ts";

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
export const topic = linked<string | null>("topic", null, {
  parse: (text) =>
    text.startsWith(OTHER) || text === CONSTANTS ? text : TOPICS.find(({ id }) => id === text)?.id,
});

export const NUMBER_TYPES = ["float32", "bfloat16", "float16", "float8", "int8"] as const;
export const [MOST_TOKENS, MOST_TEXTS] = [2 ** 25, 2 ** 16];

export const numberType = linked("number_type", "float32", oneOf(...NUMBER_TYPES));
/** `null` is each model's own context. */
export const contextLength = linked("context_length", null, positive(MOST_TOKENS));
export const batchSize = linked("batch_size", 1, positive(MOST_TEXTS));

/** What sizes in bytes are counted for, as a query. */
const counting = computed(() =>
  String(
    new URLSearchParams({
      ...numberType.value !== "float32" && { number_type: numberType.value },
      ...contextLength.value !== null && { context_length: `${contextLength.value}` },
      ...batchSize.value !== 1 && { batch_size: `${batchSize.value}` },
    }),
  )
);

export interface Column {
  id: string;
  name: string;
  model?: ModelDescription;
  /** Why it has no `model`. With neither, the server has yet to answer. */
  refusal?: string;
}

/** A model's description, or the server's reason for giving none. */
export const describe = (id: string, abort?: AbortSignal, query = "") =>
  fetchModel(id, abort, new URLSearchParams(query)).then(
    (model) => ({ model, refusal: undefined }),
    (error: Error) => ({ model: undefined, refusal: explain(error) }),
  );

const answers = resource((abort) => {
  returns.value;
  const query = counting.value;
  const asked = compared.value.map(async (id) => [id, await describe(id, abort, query)] as const);
  return Promise.all(asked).then((all) => ({ query, byId: new Map(all) }));
});

/** An answer is found by its model's id, so it never stands under another's name. */
export const columns = computed(() => {
  const designs = compared.value.filter(isDesign);
  return compared.value.map((id): Column => {
    const { model, refusal } = answers.value?.byId.get(id) ?? {};
    const number = isDesign(id) && designs.length > 1 ? ` ${designs.indexOf(id) + 1}` : "";
    const name = ((model ?? summaryOf(id))?.name ?? (isDesign(id) ? "A design" : id)) + number;
    return { id, name, model: model && { ...model, name }, refusal };
  });
});

/** The counts on screen are for another number type, length or batch than those now chosen. */
export const recounting = computed(() => !!answers.value && answers.value.query !== counting.value);

export const behind = computed(() =>
  columns.value.some(({ model, refusal }) => !model && !refusal)
);

/** In the column of the model `instead`, if it has one. A full comparison gives up its last. */
export function addToComparison(id: string, instead?: string): void {
  const ids = compared.value;
  const place = instead && ids.includes(instead) ? ids.indexOf(instead) : MOST - 1;
  batch(() => {
    if (!ids.includes(id)) chosen.value = ids.toSpliced(place, 1, id);
    sheet.value = "compare";
  });
}
