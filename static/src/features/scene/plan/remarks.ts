/** What sets a design apart, in a few words for the caption of the layer where it does. */

import { type Mask, turnedWidth } from "../../../model/parts.ts";
import type { Spec } from "../../../api/types.ts";
import { counted } from "../../../basics/numbers.ts";

const said = (...remarks: unknown[]) => remarks.filter((remark) => typeof remark === "string");

const times = (scale = 1) => scale !== 1 && `× ${Number(scale.toPrecision(4))}`;

export const onEmbedding = ({ embedding_scale }: Spec) =>
  said(times(embedding_scale) && `the table’s rows ${times(embedding_scale)}`);

export const onRotary = (spec: Spec) =>
  said(
    turnedWidth(spec) < spec.head_width &&
      `${spec.rotary_width} of ${spec.head_width} channels turn`,
  );

/** `mask` is `undefined` for cross-attention, which no one expects to have one. */
export const onScores = (spec: Spec, mask: Mask | undefined) =>
  said(
    mask === null && "no mask: it looks both ways",
    mask?.window && `window: the last ${counted(mask.window, "token")}`,
    spec.scale_scores === false
      ? "scores are not scaled"
      : (spec.score_width ?? spec.head_width) !== spec.head_width &&
        `scores ÷ √${spec.score_width}`,
    spec.score_cap && `scores capped at ±${spec.score_cap}`,
  );

export const onUnembedding = ({ output_scale, logit_cap }: Spec) =>
  said(
    times(output_scale) && `its input ${times(output_scale)}`,
    logit_cap && `logits capped at ±${logit_cap}`,
  );
