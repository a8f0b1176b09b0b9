import { deepEqual, match } from "node:assert/strict";
import { MODELS } from "../../../tests/specimens.ts";
import { partOf } from "./chapter.tsx";
import { norms } from "./chapters/norms.tsx";
import { positions } from "./chapters/positions.tsx";
import { stream } from "./chapters/stream.tsx";
import { towers } from "./chapters/towers.tsx";

const EXPECTED = {
  plain: ["pos_embed resid_mid resid_post attn.pattern", /second table.*is pre-norm\.$/],
  parallel: ["attn.rot_q resid_post resid_post attn.pattern", /a clock.*side by side\.$/],
  sandwich: ["attn.rot_q resid_mid resid_post attn.pattern", /a clock.*with a second norm/],
  towers: ["pos_bias resid_mid resid_post cross_attn.pattern", /each distance.*is pre-norm\.$/],
  post_norm: ["pos_embed resid_mid ln1.out cross_attn.pattern", /sine waves.*is post-norm\.$/],
} as const;

for (const [design, [parts, words]] of Object.entries(EXPECTED)) {
  Deno.test(`the tour finds its parts and its words in the design ${design}`, () => {
    const model = MODELS[design as keyof typeof EXPECTED];
    deepEqual([positions, stream, norms, towers].map((own) => partOf(own, model)).join(" "), parts);
    match(positions.says(model) + norms.says(model), words);
  });
}
