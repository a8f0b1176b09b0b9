/** The design being edited. Only one that the server accepts becomes the selected model. */

import { batch, computed, signal } from "@preact/signals";
import { isDesign } from "../api/client.ts";
import { turnedWidth } from "../api/parts.ts";
import type { Spec } from "../api/types.ts";
import { showModel } from "../state/actions.ts";
import { anyText, linked } from "../state/linked.ts";
import { modelId } from "../state/run.ts";
import { shown } from "../state/shown.ts";
import { type Choices, SIZES } from "./sizes.ts";
import { describe } from "./state.ts";

function choicesOf(spec: Spec): Choices {
  const sizes = SIZES.map((
    { key, follows },
  ) => [key, follows?.value(spec) === spec[key] ? "" : String(spec[key])]);
  return {
    ...Object.fromEntries(sizes),
    positions: spec.positions,
    norm: spec.norm,
    arrangement: spec.arrangement,
    gated: String(spec.gated),
    bias: String(spec.attention_bias || spec.mlp_bias),
    tied: String(spec.tied),
  };
}

/** What this model has that a design cannot have. */
export function leftOut(spec: Spec): string[] {
  const biases = new Set([spec.attention_bias, spec.output_bias, spec.mlp_bias]);
  return Object.entries({
    "windows": spec.windows?.some(Boolean),
    "norms on Q and K": spec.head_norms,
    "soft caps": spec.score_cap || spec.logit_cap,
    "partial rotation": turnedWidth(spec) < spec.head_width,
    "choice of biases": biases.size > 1,
    "lack of a mask": !spec.causal,
    "lack of tables": spec.bare,
    "unscaled scores": !spec.scale_scores,
    "scaled embeddings": spec.embedding_scale !== 1,
  }).filter(([, has]) => has).map(([what]) => what);
}

export const startedFrom = linked("from", null, anyText);

/** The preset that the design started from. */
export const origin = computed(() =>
  isDesign(modelId.value ?? "") ? startedFrom.value : modelId.value
);

/** What has been entered, which holds for as long as the model `over` is selected. */
const entered = signal<{ over: string; choices: Choices; refusal?: string } | null>(null);
const draft = computed(() => entered.value?.over === modelId.value ? entered.value : null);

export const choices = computed(() =>
  draft.value?.choices ?? (shown.value && choicesOf(shown.value.model.spec))
);
export const refusal = computed(() => draft.value?.refusal);

let asking = new AbortController();

export function startFrom(id: string): void {
  discardDraft();
  showModel(id);
}

export function discardDraft(): void {
  asking.abort();
  entered.value = null;
}

export async function choose(key: string, value: string): Promise<void> {
  const [over, next] = [modelId.value!, { ...choices.value, [key]: value }];
  entered.value = { over, choices: next, refusal: refusal.value };
  asking.abort();
  // A size that is being typed afresh is empty for a moment.
  if (SIZES.some(({ key, follows }) => !follows && !next[key])) return;

  asking = new AbortController();
  const abort = asking.signal;
  const id = `design?${new URLSearchParams(Object.entries(next).filter(([, text]) => text))}`;
  const answer = await describe(id, abort);
  if (abort.aborted || modelId.value !== over) return;
  batch(() => {
    entered.value = { over: answer.model ? id : over, choices: next, refusal: answer.refusal };
    if (!answer.model) return;
    startedFrom.value = origin.value;
    showModel(id);
  });
}
