/** The sizes that a design is given, and the values that suit each beside the others. */

import type { Schemas } from "../../api/types.ts";

/** A model's nearest design, in which the server gives every size. */
export type Design = { [Key in keyof Schemas["Design"]]-?: NonNullable<Schemas["Design"][Key]> };

/** The query of GET /api/design. An empty field is left out. */
export type Choices = Record<string, string>;

export interface Size {
  key: { [Key in keyof Design]: Design[Key] extends number ? Key : never }[keyof Design];
  title: string;
  /** Where a slider may stop, such that the server accepts the design. */
  stops(design: Design, choices: Choices): number[];
  /** Left out, it always applies. */
  applies?(design: Design): boolean;
  /** What the server makes of it when it is left out. */
  follows?: { words: string; value(design: Design): number };
}

const POWERS: Record<string, number> = { "": 0, k: 3, m: 6 };

/** The whole number in `50257`, `50,257`, `50k` or `1.5M`, and `null` for any other text. */
export function sizeIn(text: string): number | null {
  const [, digits, fraction = "", unit] =
    /^(\d+|\d{1,3}(?:[,\s]\d{3})+)(\.\d+(?=\s*[km]))?\s*([km]?)$/.exec(text.trim().toLowerCase()) ??
      [];
  const size = digits && Number(`${digits.replace(/\D/g, "")}${fraction}e${POWERS[unit]}`);
  return Number.isSafeInteger(size) ? Number(size) : null;
}

const oneTo = (most: number) => Array.from({ length: most }, (_, index) => index + 1);

/** The powers of two in a range, and the halfway points between them. */
function ladder(least: number, most: number): number[] {
  return oneTo(20).flatMap((power) => [2 ** power, 1.5 * 2 ** power])
    .filter((value) => value >= least && value <= most);
}

function headCounts({ width, kv_heads, positions }: Design, choices: Choices): number[] {
  const splits = (count: number) =>
    choices.head_width || width % (positions === "rotary" ? 2 * count : count) === 0;
  return oneTo(128).filter((count) =>
    splits(count) && (!choices.kv_heads || count % kv_heads === 0)
  );
}

export const SIZES: Size[] = [
  {
    key: "width",
    title: "Width",
    stops: ({ heads }) => ladder(8, 512).map((each) => each * heads),
  },
  { key: "blocks", title: "Blocks", stops: () => oneTo(128) },
  {
    key: "encoder_blocks",
    title: "Encoder",
    stops: ({ positions, arrangement, task }) =>
      positions === "rotary" || arrangement === "parallel" || task === "masked_token"
        ? [0]
        : [0, ...oneTo(128)],
    follows: { words: "no encoder blocks", value: () => 0 },
  },
  { key: "heads", title: "Heads", stops: headCounts },
  {
    key: "kv_heads",
    title: "K/V heads",
    stops: ({ heads }) => oneTo(heads).filter((count) => heads % count === 0),
    follows: { words: "as many as heads", value: ({ heads }) => heads },
  },
  {
    key: "head_width",
    title: "Head width",
    stops: () => ladder(8, 512),
    follows: { words: "width ÷ heads", value: ({ width, heads }) => width / heads },
  },
  {
    key: "units",
    title: "MLP units",
    stops: () => ladder(32, 131_072),
    follows: { words: "4 × width", value: ({ width }) => 4 * width },
  },
  {
    key: "experts",
    title: "Experts",
    stops: ({ chosen_experts }, choices) =>
      [0, ...ladder(2, 1024)].filter((count) =>
        !count || !choices.chosen_experts || count >= chosen_experts
      ),
    follows: { words: "no experts", value: () => 0 },
  },
  {
    key: "chosen_experts",
    title: "Chosen",
    applies: ({ experts }) => experts > 0,
    stops: ({ experts }) => oneTo(Math.min(experts, 32)),
    follows: { words: "2 for each token", value: ({ experts }) => experts === 1 ? 1 : 2 },
  },
  { key: "vocabulary", title: "Vocabulary", stops: () => ladder(256, 262_144) },
  { key: "context", title: "Context", stops: () => ladder(64, 1_048_576) },
];
