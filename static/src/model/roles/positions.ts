/** The ways in which a model is told the order. */

import { turnedWidth } from "../parts.ts";
import type { PartDescription } from "../../api/types.ts";
import { formatCount as n } from "../../basics/numbers.ts";
import type { Describe } from "./notation.ts";

/** The table of angles that this part is, or reads. */
export const rotaryTable = ({ name, reads }: PartDescription) =>
  [name, ...reads].find((own) => own.endsWith(".cos") || own.endsWith(".sin"))!.slice(0, -4);

export const rotary: Describe = (spec, part) => {
  const local = rotaryTable(part).endsWith("_local");
  const [{ base, scaling, factor }, width] = [
    (local ? spec.local_rotary : spec.rotary)!,
    turnedWidth(spec),
  ];
  const slowed = { none: "", linear: ` / ${factor}`, llama3: " × scaling_i" }[scaling ?? "none"];
  return [
    "Rotary positions",
    [
      "Turns pairs of channels in the queries and keys by an angle that grows with position, so that a score depends on how far apart two tokens are.",
      width < spec.head_width &&
      `Only the first ${width} of a head's ${spec.head_width} channels turn.`,
      spec.local_rotary &&
      `These speeds are for the blocks ${local ? "with" : "without"} a window.`,
    ].filter(Boolean).join(" "),
    `speed_i = ${n(base)}^−2i/${width}`,
    `angle_i = position × speed_i${slowed}`,
    "( a cos − b sin , a sin + b cos )",
  ];
};

export const sinusoid: Describe = (spec) => [
  "Sinusoidal positions",
  "Each pair of channels holds the sine and cosine of an angle that grows with position. Nothing is learned. The waves are added to the token's vector.",
  `angle_i = position × 10,000^−2i/${n(spec.width)}`,
  "P_2i = sin ( angle_i )",
  "P_2i+1 = cos ( angle_i )",
];

export const relativeBias: Describe = (spec, part) => [
  "Relative positions",
  `Each head has learned a bias for how far a key is from its query. It is added to the scores in every block of the ${part.stack}.`,
  `B_${spec.buckets!.count}×${spec.heads} [ bucket ( key − query ) , head ]`,
];

export const table: Describe = (spec) => [
  "Position table",
  "Each position picks one row of a learned table, which is added to the token's vector to tell the model the order.",
  `P_${n(spec.context)}×${n(spec.width)} [ position ]`,
];
