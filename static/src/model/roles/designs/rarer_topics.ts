/** The choices that most models make alike. Each is listed only when some model does not. */

import type { ModelDescription } from "../../../api/types.ts";
import { parametersOf, partsAt, towerOf } from "../../parts.ts";
import { counted, formatCount, formatPercent } from "../../../basics/numbers.ts";
import { ARRANGEMENTS } from "./choices.ts";
import { capitalised } from "../../../basics/visible.ts";
import { ACTIVATIONS } from "../../activations.ts";
import { scoreDivisor, sentences, short } from "../notation.ts";
import type { Topic } from "./topics.ts";

export const normsOf = ({ parts }: ModelDescription) => parts.filter(({ op }) => op === "gain");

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
      output_norm: "x + norm(step(x)). A step reads the stream as it is, and its write is " +
        "brought to a learned size.",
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
    const together = model.spec.heads_normed_together ? " over all heads" : "";
    const divisor = scoreDivisor(model.spec, (width) => `√${width}`) +
      (model.spec.scale_by_depth ? ", and by the block's number" : "");
    return {
      name: [
        scale_scores ? "Divided" : "Undivided",
        scale_scores && (score_width ?? head_width) !== head_width && "by its own number",
        model.spec.scale_by_depth && "by depth",
        head_norms && `Q and K normed${together}`,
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
    "for cross-attention from the encoder's output. An encoder alone writes nothing.",
  choice({ spec, counts }) {
    if (spec.bare) {
      return { name: "A block alone", figures: "Vectors go in and come out. It has no tokens." };
    }
    if (!spec.encoder_blocks) {
      const name = spec.causal ? "Decoder only" : "Encoder only";
      return { name, figures: `One tower of ${counted(spec.blocks, "block")}.` };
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

export const inputs: Topic = {
  id: "embedding",
  title: "Embedding",
  usual: "Plain",
  explanation: "A token's first vector is its row of a table. A model that reads pairs of " +
    "sentences adds a row for the sentence that the token is in. A norm may then bring the sum " +
    "to a standard size.",
  choice({ spec: { token_types = 0, embedding_norm } }) {
    const has = [token_types > 0 && "token types", embedding_norm && "normed"].filter(Boolean);
    return {
      name: has.length ? capitalised(has.join(", ")) : "Plain",
      figures: sentences(
        token_types ? `It has ${counted(token_types, "token type")}.` : "It has no token types.",
        embedding_norm ? "A norm comes before block 0." : "It has no norm here.",
      ),
    };
  },
};

export const multipliers: Topic = {
  id: "multipliers",
  title: "Multipliers",
  usual: "None",
  explanation: "A multiplier is a fixed number, chosen before training. The weights could have " +
    "learned it, so it changes how a model trains, and not what it can compute.",
  choice({ spec }) {
    const all = {
      embeddings: spec.embedding_scale,
      writes: spec.write_scale,
      logits: spec.output_scale,
    };
    const own = Object.entries(all).filter(([, by = 1]) => by !== 1);
    if (!own.length) return { name: "None", figures: "Nothing is scaled on its way." };
    return {
      name: `On ${new Intl.ListFormat("en-GB").format(own.map(([what]) => what))}`,
      figures: own.map(([what, by]) => `Its ${what} are multiplied by ${short(by!)}.`).join(" "),
    };
  },
};

export const experts: Topic = {
  id: "experts",
  title: "Experts",
  usual: "None",
  explanation: "A mixture of experts has many MLPs in a block, and a router that sends each " +
    "token to a few. All of them take memory, and only the chosen ones take work.",
  choice({ spec: { experts, blocks }, counts: { parameters, active_parameters: active } }) {
    if (!experts) return { name: "None", figures: "Every token goes through the block's one MLP." };
    const dense = experts.dense_blocks?.length;
    return {
      name: `${experts.chosen} of ${formatCount(experts.count)}${dense ? ", in some blocks" : ""}`,
      figures: sentences(
        `A token uses ${formatCount(active)} of ${counted(parameters, "parameter")}, ` +
          `or ${formatPercent(active / parameters)}.`,
        experts.among_chosen
          ? "The chosen experts' weights add up to 1."
          : "The weights add up to 1 over all the experts, so the chosen ones' come to less.",
        dense && `${dense} of ${blocks} blocks keep one MLP.`,
      ),
    };
  },
};

const TASKS = {
  next_token: ["The next token", "It scores the whole vocabulary, for what comes next."],
  masked_token: ["A masked token", "It scores the whole vocabulary, for what stands in a gap."],
  text_label: ["A text's label", "It is read at one token."],
  token_label: ["Each token's label", "It is read at every token."],
  none: ["Nothing", "It ends in a vector for each token."],
};

export const task: Topic = {
  id: "task",
  title: "Predicts",
  usual: TASKS.next_token[0],
  explanation: "The same blocks can serve several ends. The head on top of them, and what it " +
    "was trained on, decide what their last vectors are read as.",
  choice({ spec: { task = "next_token", bare, labels = [], head_activation } }) {
    const [name, how] = TASKS[bare ? "none" : task];
    return {
      name,
      figures: sentences(
        labels.length && `It has ${counted(labels.length, "label")}.`,
        how,
        head_activation && `One more layer, with ${ACTIVATIONS[head_activation]}, comes first.`,
      ),
    };
  },
};
