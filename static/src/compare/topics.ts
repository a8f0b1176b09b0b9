/** The choices in which designs differ: what each model chose, and what that buys it. */

import { findPart } from "../api/parts.ts";
import type { ModelDescription } from "../api/types.ts";
import { counted, formatBytes, formatCount, formatPercent } from "../text/numbers.ts";
import { type Anatomy, anatomyOf, parametersOf, product } from "./anatomy.ts";

export interface Choice {
  /** Models made the same choice when this is the same. */
  name: string;
  /** What follows from it, in this model's figures. */
  figures: string;
}

export interface Topic {
  id: "positions" | "norm" | "attention" | "mlp" | "biases" | "tying";
  title: string;
  explanation: string;
  choice(model: ModelDescription, anatomy: Anatomy): Choice;
}

function shareOf(model: ModelDescription, parameters: number): string {
  const share = parameters / model.counts.parameters;
  return share < 0.001 ? "under 0.1%" : formatPercent(share);
}

/** A line does not break before the unit. */
const bytes = (count: number) => formatBytes(count).replace(" ", "\u00a0");

/** In the order that a token meets them. */
export const TOPICS: Topic[] = [
  {
    id: "positions",
    title: "Positions",
    explanation: "A learned table adds one vector for each position, and has none past its last " +
      "row. Rotary positions turn each query and key by an angle that grows with its position, " +
      "so that a score depends on how far apart two tokens are.",
    choice(model, { rotary, positionRows }) {
      const { head_width, context } = model.spec;
      if (rotary) {
        return {
          name: "Rotary",
          figures: `No parameters. Every block turns ${counted(head_width / 2, "pair")} of ` +
            `channels in each head. Its context is ${counted(context, "token")}.`,
        };
      }
      const table = findPart(model, 0, "pos_embed")!;
      return {
        name: "Learned table",
        figures: `${counted(table.parameters, "parameter")}, added once. ` +
          `It cannot read more than ${counted(positionRows, "token")}.`,
      };
    },
  },
  {
    id: "norm",
    title: "Norm",
    explanation: "Both bring a token's values to a standard size. LayerNorm first subtracts " +
      "their mean, and adds a bias afterwards. RMSNorm drops those two steps: it only divides " +
      "by the root mean square and applies a gain.",
    choice(model, { norm }) {
      const norms = model.parts.filter(({ op }) => op === "gain");
      return {
        name: norm,
        figures: `${norms[0].weights.length > 1 ? "A gain and a bias" : "A gain only"}: ` +
          `${counted(norms[0].parameters, "parameter")} in each of ${norms.length} norms, ` +
          `${formatCount(parametersOf(norms))} in all.`,
      };
    },
  },
  {
    id: "attention",
    title: "Attention",
    explanation: "While a model writes, it keeps every earlier token's keys and values: the KV " +
      "cache. In grouped-query attention several query heads share one key/value head. Each " +
      "still has its own pattern, and the cache shrinks by the size of the group.",
    choice({ counts }, { heads, kvHeads }) {
      const [cache, group] = [counts.kv_cache_bytes_per_token, heads / kvHeads];
      const size = `The cache takes ${bytes(cache)} per token as ${counts.number_type}`;
      if (group === 1) {
        return { name: "Multi-head", figures: `Each head has its own keys and values. ${size}.` };
      }
      return {
        name: kvHeads === 1 ? "Multi-query" : "Grouped-query",
        figures: `${heads} query heads share ${counted(kvHeads, "key/value head")}. ${size}, ` +
          `and would take ${bytes(cache * group)} without sharing.`,
      };
    },
  },
  {
    id: "mlp",
    title: "MLP",
    explanation: "A plain MLP bends each unit through a curve. A gated one computes two numbers " +
      "for each unit and multiplies them, so that one feature can turn another up or down. That " +
      "takes a third matrix, which is often paid for with fewer units.",
    choice({ spec, counts }, { gated, activation }) {
      const ratio = Number((spec.units / spec.width).toFixed(2));
      return {
        name: `${gated ? "Gated" : "Plain"}, ${activation}`,
        figures: `${gated ? "Three" : "Two"} matrices and ${counted(spec.units, "unit")}, ` +
          `${ratio} times the width: ${counted(counts.mlp_parameters, "parameter")}, ` +
          `${formatPercent(counts.mlp_share, 0)} of a block.`,
      };
    },
  },
  {
    id: "biases",
    title: "Biases",
    explanation: "A bias is a fixed vector that a projection adds after its matrix. Biases are a " +
      "tiny share of the parameters, so leaving them out buys simplicity more than memory.",
    choice: (model, { biases }) =>
      biases
        ? {
          name: "With biases",
          figures: `${counted(biases, "parameter")}, ${shareOf(model, biases)} of the model.`,
        }
        : { name: "No biases", figures: "Every projection is one matrix product." },
  },
  {
    id: "tying",
    title: "Unembedding",
    explanation: "The embedding turns a token into a vector, and the unembedding scores a vector " +
      "against every token. They have the same shape, so a model can tie them: use one table " +
      "for both. That matters most in a small model.",
    choice(model, { tied }) {
      const table = product(findPart(model, 0, "logits")!.weights[0].shape);
      const [size, share] = [counted(table, "parameter"), shareOf(model, table)];
      return tied
        ? { name: "Tied", figures: `Saves ${size}. A second table would add ${share}.` }
        : { name: "Its own table", figures: `Costs ${size}, ${share} of the model.` };
    },
  },
];

export interface Finding {
  topic: Topic;
  /** One for each model. */
  choices: Choice[];
  /** Its number among the topics in which the models differ, or 0 where they agree. */
  mark: number;
}

export function findingsOf(models: ModelDescription[]): Finding[] {
  const anatomies = models.map(anatomyOf);
  let marks = 0;
  return TOPICS.map((topic) => {
    const choices = models.map((model, index) => topic.choice(model, anatomies[index]));
    const differs = choices.some(({ name }) => name !== choices[0].name);
    return { topic, choices, mark: differs ? ++marks : 0 };
  });
}
