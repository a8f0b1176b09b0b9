/** The choices that most models make alike. Each is listed only when some model does not. */

import type { ModelDescription } from "../../../api/types.ts";
import { parametersOf, partsAt, towerOf } from "../../parts.ts";
import { counted, formatCount, formatPercent } from "../../../basics/numbers.ts";
import { ARRANGEMENTS } from "./choices.ts";
import type { Topic } from "./topics.ts";

export const normsOf = ({ parts }: ModelDescription) => parts.filter(({ op }) => op === "gain");

const short = (value: number) => formatCount(Number(value.toPrecision(4)));

export const wiring: Topic = {
  id: "wiring",
  title: "Wiring",
  usual: ARRANGEMENTS.pre_norm,
  explanation: "A norm before a step works on a copy, so the stream stays a plain sum, which " +
    "makes a deep model easier to train. A norm after the addition rescales the stream itself.",
  choice(model) {
    const { arrangement = "pre_norm" } = model.spec;
    const how = {
      pre_norm: "x + step(norm(x)). The stream is only ever added to.",
      post_norm: "norm(x + step(x)). No final norm is needed.",
      sandwich: "x + norm(step(norm(x))). Each write is brought to a learned size too.",
      parallel: "x + attention(norm(x)) + MLP(norm(x)). The MLP does not see this block's " +
        "attention, so the two can run at once.",
    }[arrangement];
    const own = partsAt(model, towerOf(model).name, 0).filter(({ op, block, axes }) =>
      op === "gain" && block !== null && axes.includes("channel")
    );
    return {
      name: ARRANGEMENTS[arrangement],
      figures: `${how} ${counted(own.length, "norm")} in a block.`,
    };
  },
};

export const reach: Topic = {
  id: "mask",
  title: "Mask",
  usual: "Causal",
  explanation: "A causal mask hides later tokens, which lets a model write one token at a time. " +
    "A window hides distant ones too, so that a long text costs no more for each token.",
  choice({ spec: { causal, windows = [], blocks, encoder_blocks } }) {
    const window = windows.find(Boolean);
    if (!causal) return { name: "None", figures: "Every token sees every other." };
    if (!window) {
      return {
        name: "Causal",
        figures: "A token sees itself and all before it." +
          (encoder_blocks ? " The encoder and cross-attention have no mask." : ""),
      };
    }
    const narrow = windows.filter(Boolean).length;
    const sees = `a token sees the last ${counted(window, "token")}, itself among them.`;
    return narrow === blocks ? { name: "Window", figures: `In every block, ${sees}` } : {
      name: "Window in some blocks",
      figures: `In ${narrow} of ${blocks} blocks, ${sees} In the others it sees all before it.`,
    };
  },
};

export const scaling: Topic = {
  id: "scaling",
  title: "Scaling",
  usual: "Divided",
  explanation: "Large scores make softmax pick one token alone. Most models divide them by the " +
    "root of the head width. Some also put a norm on each query and key, or a soft cap on scores " +
    "or logits: c × tanh(x ÷ c).",
  choice(model) {
    const { scale_scores, score_width, head_width, head_norms, score_cap, logit_cap } = model.spec;
    const onHeads = normsOf(model).filter(({ axes }) => axes.includes("head_channel"));
    const divisor = `√${short(score_width ?? head_width)}` +
      (model.spec.scale_by_depth ? ", and by the block's number" : "");
    return {
      name: [
        scale_scores ? "Divided" : "Undivided",
        head_norms && "Q and K normed",
        (score_cap || logit_cap) && "capped",
      ].filter(Boolean).join(", "),
      figures: [
        scale_scores ? `Scores are divided by ${divisor}.` : "Scores are left as they are.",
        head_norms && `The norms on Q and K take ${counted(parametersOf(onHeads), "parameter")}.`,
        score_cap && `No score passes ±${short(score_cap)}.`,
        logit_cap && `No logit passes ±${short(logit_cap)}.`,
      ].filter(Boolean).join(" "),
    };
  },
};

export const towers: Topic = {
  id: "towers",
  title: "Towers",
  usual: "Decoder only",
  explanation: "A decoder alone reads its prompt and its answer as one text. An encoder reads " +
    "the prompt once, in both directions, and every decoder block then takes its keys and values " +
    "for cross-attention from the encoder's output.",
  choice({ spec, counts }) {
    if (spec.bare) {
      return { name: "A block alone", figures: "Vectors go in and come out. It has no tokens." };
    }
    if (!spec.encoder_blocks) {
      return { name: "Decoder only", figures: `One tower of ${counted(spec.blocks, "block")}.` };
    }
    const share = (parameters: number) => formatPercent(parameters / counts.parameters);
    const encoder = spec.encoder_blocks * counts.encoder_block_parameters;
    return {
      name: "Encoder-decoder",
      figures: `The encoder's ${counted(spec.encoder_blocks, "block")}: ${share(encoder)} of the ` +
        `parameters. Cross-attention in the decoder's ${formatCount(spec.blocks)}: ` +
        `${share(spec.blocks * counts.cross_attention_parameters)}.`,
    };
  },
};
