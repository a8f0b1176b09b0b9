import { deepEqual, match } from "node:assert/strict";
import { MODELS } from "../../../tests/specimens.ts";
import { towerOf } from "../../model/parts.ts";
import { partOf } from "./chapter.tsx";
import { norms, towers } from "./tours/designs.tsx";
import { positions, stream } from "./tours/predicting.tsx";

const EXPECTED = {
  plain: ["pos_embed resid_mid ln1.out attn.pattern", /second table.*is pre-norm\.$/],
  parallel: ["attn.rot_q resid_post ln1.out attn.pattern", /a clock.*is pre-norm\.$/],
  sandwich: ["attn.rot_q resid_mid ln1.out attn.pattern", /a clock.*with a second norm/],
  towers: ["pos_bias resid_mid ln1.out cross_attn.pattern", /each distance.*is pre-norm\.$/],
  post_norm: ["pos_embed resid_mid ln1.out cross_attn.pattern", /sine waves.*is post-norm\.$/],
} as const;

for (const [design, [parts, words]] of Object.entries(EXPECTED)) {
  Deno.test(`the tour finds its parts and its words in the design ${design}`, () => {
    const model = MODELS[design as keyof typeof EXPECTED];
    const place = { model, stack: towerOf(model).name, block: 0 };
    deepEqual([positions, stream, norms, towers].map((own) => partOf(own, place)).join(" "), parts);
    match(`${positions.says(model)}${norms.says(model)}`, words);
  });
}
