/** The ways in which a model is told the order. */

import type { PartDescription, Spec } from "../../api/types.ts";
import { counted, formatCount as n } from "../../basics/numbers.ts";
import { type Role, said, type Text, type Topic } from "./entry.ts";
import { sentences, short } from "./notation.ts";

const ONCE = "It is added to the token's vector once, before block 0.";

/** How a model was made to read longer texts than it was first trained on. */
function stretched({ rotary }: Spec): string {
  const { scaling = "none", factor = 1, original_context = 0, amplitude = 1 } = rotary!;
  const some = `the slow pairs turn up to ${
    short(factor)
  } times slower still, and the fast ones as before.`;
  return sentences(
    {
      none: "",
      linear: `To fit a longer text, every pair turns ${short(factor)} times slower.`,
      llama3: `To fit a longer text, ${some}`,
      yarn: `To fit a longer text, as YaRN does, ${some}`,
      longrope: "LongRoPE divides each pair's speed by a factor of its own. In a text of over " +
        `${counted(original_context, "token")}, every position takes a second set of factors.`,
    }[scaling],
    amplitude !== 1 &&
      `The cosines and sines are multiplied by ${short(amplitude)}, and so what turns is too.`,
  );
}

function unturned({ unturned_blocks: still = [], blocks }: Spec): string {
  if (!still.length) return "";
  const listed = new Intl.ListFormat("en-GB").format(still.map(String));
  return `Nothing turns in block${still.length > 1 ? "s" : ""} ${listed}, of ${blocks}. ` +
    "There, order shows only through the mask and what earlier blocks wrote.";
}

const TOLD: Record<Spec["positions"], Text<string[]>> = {
  learned: ({ spec: { context } }) => [
    `Each of the ${n(context)} positions has a learned vector. There is none for a longer text.`,
    ONCE,
  ],
  sinusoidal: ({ spec }) => [
    `Each position gets a fixed vector: the sine and cosine of ${n(spec.width / 2)} angles, ` +
    "which grow at different speeds.",
    ONCE,
  ],
  rotary: ({ spec, model: { sizes: { rotary_channel, head_channel } } }) => [
    `${rotary_channel < head_channel ? "Part of each" : "Each"} query and key is split into ${
      counted(rotary_channel / 2, "pair")
    } of channels, and each pair turns at its own speed as the position grows.`,
    "Turning a query and a key by the same angle leaves their match as it was, so only the distance between them counts.",
    ...[stretched(spec), unturned(spec)].filter((text) => text !== ""),
  ],
  relative: ({ spec: { buckets } }) => [
    `The distance from a query to a key falls in one of ${buckets!.count} buckets. ` +
    `Those of ${buckets!.reach} or more all share the last on their side.`,
    "Each head adds its own learned number for that bucket to the score. Nothing is added to the stream, and cross-attention gets no bias.",
  ],
  none: [],
};

export const POSITIONS: Topic = {
  name: "Positions",
  opens: ["positions", "turned_query", "distance_bias"],
  kin: /^(pos_|rotary|attn\.rot_)/,
  how: (subject) => [
    "Attention adds up what it finds, and a sum has no order. The model has to be told it.",
    ...said(TOLD[subject.spec.positions], subject),
  ],
};

/** The step with the table of angles that this part reads, or is in. */
export const rotaryTable = ({ settings, step }: PartDescription) => `${settings.table ?? step}`;

const isLocal = (part: PartDescription) => rotaryTable(part) === "rotary_local";

const ROTARY = {
  topic: POSITIONS,
  title: "Rotary positions",
  sentence: ({ spec, part, model: { sizes: { rotary_channel, head_channel } } }) =>
    sentences(
      "Turns pairs of channels in the queries and keys by an angle that grows with position, so that a score depends on how far apart two tokens are.",
      rotary_channel < head_channel &&
        `Only the first ${rotary_channel} of a head's ${head_channel} channels turn.`,
      spec.unturned_blocks?.length &&
        `It is left out in ${counted(spec.unturned_blocks.length, "block")}.`,
      spec.local_rotary &&
        `These speeds are for the blocks ${isLocal(part) ? "with" : "without"} a window.`,
    ),
  formula({ model, spec, part }) {
    const { base, scaling, factor, amplitude = 1 } =
      (isLocal(part) ? spec.local_rotary : spec.rotary)!;
    const slowed = {
      none: "",
      linear: ` / ${factor}`,
      llama3: " × scaling_i",
      yarn: " × scaling_i",
      longrope: " / factor_i",
    }[scaling ?? "none"];
    return [
      `speed_i = ${n(base)}^−2i/${model.sizes.rotary_channel}`,
      `angle_i = position × speed_i${slowed}`,
      `${amplitude === 1 ? "" : `${short(amplitude)} × `}( a cos − b sin , a sin + b cos )`,
    ];
  },
} satisfies Partial<Role>;

const isWave = ({ op }: PartDescription) => op === "sinusoid";

export const ROLES: Record<string, Role> = {
  cosine: { ...ROTARY, cell: "Cosine of the turn", noun: "cos" },
  sine: { ...ROTARY, cell: "Sine of the turn", noun: "sin" },
  turned_query: { ...ROTARY, noun: "query" },
  turned_key: { ...ROTARY, noun: "key" },
  positions: {
    topic: POSITIONS,
    title: ({ part }) => isWave(part) ? "Sinusoidal positions" : "Position table",
    sentence: ({ part }) =>
      isWave(part)
        ? "Each pair of channels holds the sine and cosine of an angle that grows with position. Nothing is learned. The waves are added to the token's vector."
        : "Each position picks one row of a learned table, which is added to the token's vector to tell the model the order.",
    formula: ({ part, spec }) =>
      isWave(part)
        ? [
          `angle_i = position × 10,000^−2i/${n(spec.width)}`,
          "P_2i = sin ( angle_i )",
          "P_2i+1 = cos ( angle_i )",
        ]
        : [
          `P_${n(part.weights[0].shape[0])}×${n(spec.width)} [ position${
            spec.first_position ? ` + ${spec.first_position}` : ""
          } ]`,
        ],
    cell: "Position vector",
    noun: "position",
    comes: ({ part }) =>
      !isWave(part) &&
      "It is looked up, not computed: the position picks a row of a learned table.",
    weight: ["Position table", "table"],
  },
  distance_bias: {
    topic: POSITIONS,
    title: "Relative positions",
    sentence: ({ part }) =>
      "Each head has learned a bias for how far a key is from its query. " +
      `It is added to the scores in every block of the ${part.stack ?? "model"}.`,
    formula: ({ model: { sizes } }) => [
      `B_${sizes.bucket}×${sizes.head} [ bucket ( key − query ) , head ]`,
    ],
    cell: "Bias for the distance",
    noun: "distance bias",
    weight: ["Table of distance biases", "table"],
  },
};
