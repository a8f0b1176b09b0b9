/** The sizes that a design is given, and the values that suit each beside the others. */

import type { Spec } from "../../api/types.ts";
import type { SYMBOLS } from "./formulas.ts";

/** The query of GET /api/design. An empty field is left out. */
export type Choices = Record<string, string>;

export interface Size {
  key:
    | "width"
    | "blocks"
    | "encoder_blocks"
    | "heads"
    | "kv_heads"
    | "head_width"
    | "units"
    | "vocabulary"
    | "context";
  title: string;
  axis: keyof typeof SYMBOLS;
  /** Where a slider may stop, such that the server accepts the design. */
  stops(spec: Spec, choices: Choices): number[];
  /** What the server makes of it when it is left out. */
  follows?: { words: string; value(spec: Spec): number };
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

function headCounts({ width, kv_heads, rotary }: Spec, choices: Choices): number[] {
  const splits = (count: number) =>
    choices.head_width || width % (rotary ? 2 * count : count) === 0;
  return oneTo(128).filter((count) =>
    splits(count) && (!choices.kv_heads || count % kv_heads === 0)
  );
}

export const SIZES: Size[] = [
  {
    key: "width",
    title: "Width",
    axis: "channel",
    stops: ({ heads }) => ladder(8, 512).map((each) => each * heads),
  },
  { key: "blocks", title: "Blocks", axis: "block", stops: () => oneTo(128) },
  {
    key: "encoder_blocks",
    title: "Encoder",
    axis: "encoder_block",
    stops: ({ rotary, arrangement }) =>
      rotary || arrangement === "parallel" ? [0] : [0, ...oneTo(128)],
    follows: { words: "no encoder blocks", value: () => 0 },
  },
  { key: "heads", title: "Heads", axis: "head", stops: headCounts },
  {
    key: "kv_heads",
    title: "K/V heads",
    axis: "kv_head",
    stops: ({ heads }) => oneTo(heads).filter((count) => heads % count === 0),
    follows: { words: "as many as heads", value: ({ heads }) => heads },
  },
  {
    key: "head_width",
    title: "Head width",
    axis: "head_channel",
    stops: () => ladder(8, 512),
    follows: { words: "width ÷ heads", value: ({ width, heads }) => width / heads },
  },
  {
    key: "units",
    title: "MLP units",
    axis: "unit",
    stops: () => ladder(32, 131_072),
    follows: { words: "4 × width", value: ({ width }) => 4 * width },
  },
  { key: "vocabulary", title: "Vocabulary", axis: "vocabulary", stops: () => ladder(256, 262_144) },
  { key: "context", title: "Context", axis: "position", stops: () => ladder(64, 1_048_576) },
];
