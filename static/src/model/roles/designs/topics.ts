/** The choices in which designs differ: what each model chose, and what that buys it. */

import { product, sum } from "../../../basics/arrays.ts";
import { ACTIVATIONS } from "../../activations.ts";
import { parametersOf, stepOf } from "../../parts.ts";
import { short } from "../notation.ts";
import { isKnown } from "../table.ts";
import type { ModelDescription } from "../../../api/types.ts";
import { counted, formatBytes, formatCount, formatPercent } from "../../../basics/numbers.ts";
import { NORMS } from "./choices.ts";
import { constantsOf } from "./constants.ts";
import {
  experts,
  inputs,
  multipliers,
  normsOf,
  reach,
  scaling,
  task,
  towers,
  wiring,
} from "./rarer_topics.ts";

export interface Choice {
  /** Models made the same choice when this is the same. */
  name: string;
  /** What follows from it, in this model's figures. */
  figures: string;
}

export interface Topic {
  id: string;
  title: string;
  /** The topic is left out while every model makes this choice. */
  usual?: string;
  /** For a part with no topic of its own: the step that it is in. */
  step?: string;
  /** It may depend on the names of the choices made. */
  explanation: string | ((chosen: string[]) => string);
  choice(model: ModelDescription): Choice;
}

function shareOf(model: ModelDescription, parameters: number): string {
  const share = parameters / model.counts.parameters;
  return share < 0.001 ? "under 0.1%" : formatPercent(share);
}

/** A line does not break before the unit. */
const bytes = (count: number) => formatBytes(count).replace(" ", "\u00a0");

const POSITIONS: Record<string, string> = {
  "Learned table":
    "A learned table adds one vector for each position, and has none past its last row.",
  "Sine waves": "Sine waves of many speeds give each position a fixed vector, which is added.",
  "Rotary": "Rotary positions turn each query and key by an angle that grows with its position, " +
    "so that a score depends on how far apart two tokens are.",
  "Relative bias":
    "A relative bias is a number that each head learns for each distance, and adds to its scores.",
  "None": "With no positions, order shows only through the mask, if there is one.",
};

const STRETCHES = {
  none: "",
  linear: "stretched evenly",
  llama3: "stretched",
  yarn: "YaRN",
  longrope: "LongRoPE",
};

function positions({ spec, parts, sizes }: ModelDescription): Choice {
  const { head_width, context, buckets, local_rotary } = spec;
  const learned = counted(
    parametersOf(parts.filter(({ role }) => role === "positions" || role === "distance_bias")),
    "parameter",
  );
  switch (spec.positions) {
    case "rotary": {
      const turned = sizes.rotary_channel;
      const { scaling = "none", factor = 1 } = spec.rotary!;
      const still = spec.unturned_blocks?.length;
      const who = still
        ? `${spec.blocks - still} of ${spec.blocks} blocks turn`
        : "Every block turns";
      return {
        name: [
          "Rotary",
          turned < head_width && "in part",
          still && "in some blocks",
          STRETCHES[scaling],
        ].filter(Boolean).join(", "),
        figures: `No parameters. ${who} ${counted(turned / 2, "pair")} of channels in each head` +
          (turned < head_width ? `, and leaves ${head_width - turned} channels alone` : "") +
          (local_rotary ? ", at other speeds where it has a window" : "") +
          (still ? ". The others are told of no positions" : "") +
          (scaling === "none"
            ? ""
            : `. Pairs are slowed, for texts ${short(factor)} times as long`) +
          `. Its context is ${counted(context, "token")}.`,
      };
    }
    case "learned":
      return {
        name: "Learned table",
        figures: `${learned}, added once. It cannot read more than ${counted(context, "token")}.`,
      };
    case "sinusoidal":
      return {
        name: "Sine waves",
        figures: `No parameters. ${counted(spec.width, "wave")}, added once to the embedding.`,
      };
    case "relative":
      return {
        name: "Relative bias",
        figures: `${learned}, shared by a tower's blocks. Distances fall in ` +
          `${counted(buckets!.count, "bucket")}, and are all alike from ${buckets!.reach} on.`,
      };
    case "none":
      return { name: "None", figures: "It is told of no positions." };
  }
}

function biased({ spec: { attention_bias, output_bias, mlp_bias } }: ModelDescription): string {
  if (attention_bias && output_bias && mlp_bias) return "With biases";
  const attention = attention_bias && output_bias
    ? "Attention"
    : attention_bias
    ? "Q, K and V"
    : output_bias && "Output";
  return `${[attention, mlp_bias && "MLP"].filter(Boolean).join(" and ")} only`;
}

/** In the order that a token meets them. */
export const TOPICS: Topic[] = [
  inputs,
  {
    id: "positions",
    title: "Positions",
    explanation: (chosen) =>
      Object.keys(POSITIONS).filter((kind) => chosen.some((name) => name.startsWith(kind)))
        .map((kind) => POSITIONS[kind]).join(" "),
    choice: positions,
  },
  {
    id: "norm",
    title: "Norm",
    explanation: "Both bring a token's values to a standard size. LayerNorm first subtracts " +
      "their mean, and adds a bias afterwards. RMSNorm drops those two steps: it only divides " +
      "by the root mean square and applies a gain.",
    choice(model) {
      const norms = normsOf(model);
      const [{ weights, parameters }, all] = [norms[0], parametersOf(norms)];
      return {
        name: NORMS[model.spec.norm],
        figures: `${weights.length > 1 ? "A gain and a bias" : "A gain only"}: ` +
          (norms.every((each) => each.parameters === parameters)
            ? `${counted(parameters, "parameter")} in each of ${norms.length} norms, ${
              formatCount(all)
            } in all.`
            : `${counted(all, "parameter")} in ${norms.length} norms.`),
      };
    },
  },
  wiring,
  {
    id: "attention",
    title: "Attention",
    explanation: "While a model writes, it keeps every earlier token's keys and values: the KV " +
      "cache. In grouped-query attention several query heads share one key/value head. Each " +
      "still has its own pattern, and the cache shrinks by the size of the group.",
    choice({ counts, sizes: { head: heads, kv_head: kvHeads } }) {
      const [cache, group] = [counts.kv_cache_bytes_per_token, heads / kvHeads];
      const size = cache
        ? `The cache takes ${bytes(cache)} per token as ${counts.number_type}`
        : "With no mask, nothing can be cached";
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
  reach,
  scaling,
  multipliers,
  towers,
  {
    id: "mlp",
    title: "MLP",
    explanation: "A plain MLP bends each unit through a curve. A gated one computes two numbers " +
      "for each unit and multiplies them, so that one feature can turn another up or down. That " +
      "takes a third matrix, which is often paid for with fewer units.",
    choice({ spec: { units, width, gated, activation, experts }, counts }) {
      const ratio = Number((units / width).toFixed(2));
      return {
        name: `${gated ? "Gated" : "Plain"}, ${ACTIVATIONS[activation]}`,
        figures: `${gated ? "Three" : "Two"} matrices and ${counted(units, "unit")}, ` +
          `${ratio} times the width${experts ? ", in each expert. With the router" : ""}: ${
            counted(counts.mlp_parameters, "parameter")
          }, ` +
          `${formatPercent(counts.mlp_share, 0)} of a block.`,
      };
    },
  },
  experts,
  {
    id: "biases",
    title: "Biases",
    explanation: "A bias is a fixed vector that a projection adds after its matrix. Biases are a " +
      "tiny share of the parameters, so leaving them out buys simplicity more than memory.",
    choice(model) {
      const vectors = model.parts.flatMap(({ op, weights, block }) =>
        op === "linear" && block !== null ? weights.slice(1) : []
      );
      const biases = sum(vectors.map(({ shape }) => product(shape)));
      return biases
        ? {
          name: biased(model),
          figures: `${counted(biases, "parameter")}, ${shareOf(model, biases)} of the model.`,
        }
        : { name: "No biases", figures: "Every projection in a block is one matrix product." };
    },
  },
  task,
  {
    id: "tying",
    title: "Unembedding",
    explanation: "The embedding turns a token into a vector, and the unembedding scores a vector " +
      "against every token. They have the same shape, so a model can tie them: use one table " +
      "for both. That matters most in a small model.",
    choice(model) {
      if (model.spec.bare || model.spec.task === "none" || model.spec.labels?.length) {
        return { name: "None", figures: "It predicts no token." };
      }
      const table = model.spec.vocabulary * model.spec.width;
      const [size, share] = [counted(table, "parameter"), shareOf(model, table)];
      return model.spec.tied
        ? { name: "Tied", figures: `Saves ${size}. A second table would add ${share}.` }
        : { name: "Its own table", figures: `Costs ${size}, ${share} of the model.` };
    },
  },
];

/** Starts the id of the topic of a part whose role the page does not know. */
export const OTHER = "part:";

/** Such a part is a choice in itself: a model has it or not. */
function otherTopics(models: ModelDescription[]): Topic[] {
  const topics = models.flatMap((model) =>
    model.parts.filter((part) => !isKnown(part)).map((part): Topic => ({
      id: OTHER + part.short,
      title: part.title,
      usual: "With",
      step: stepOf(model, part).name,
      explanation: "Only some of these models have this part.",
      choice({ parts }) {
        const own = parts.filter(({ short }) => short === part.short);
        const all = counted(parametersOf(own), "parameter");
        return own.length
          ? { name: "With", figures: `It has ${own.length}, named ${part.short}: ${all} in all.` }
          : { name: "Without", figures: "It has none." };
      },
    }))
  );
  return [...new Map(topics.map((topic) => [topic.id, topic])).values()];
}

export interface Finding {
  topic: Topic;
  /** One for each model. */
  choices: Choice[];
  /** Its number among the topics in which the models differ, or 0 where they agree. */
  mark: number;
}

export function findingsOf(models: ModelDescription[]): Finding[] {
  const findings = marked([...TOPICS, ...otherTopics(models)], models);
  if (findings.some(({ mark }) => mark)) return findings;
  return [...findings, ...marked([constantsOf(models)], models)];
}

function marked(topics: Topic[], models: ModelDescription[]): Finding[] {
  let marks = 0;
  return topics.flatMap((topic) => {
    const choices = models.map(topic.choice);
    if (topic.usual !== undefined && choices.every(({ name }) => name === topic.usual)) return [];
    const differs = choices.some(({ name }) => name !== choices[0].name);
    return { topic, choices, mark: differs ? ++marks : 0 };
  });
}
