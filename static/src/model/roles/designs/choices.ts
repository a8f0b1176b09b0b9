/** The names of a design's choices. */

export const NORMS = { layer: "LayerNorm", rms: "RMSNorm" };

export const ARRANGEMENTS = {
  pre_norm: "Pre-norm",
  post_norm: "Post-norm",
  sandwich: "Sandwich",
  output_norm: "Output norm",
  parallel: "Parallel",
};

/** Those that are no size: each one's field in GET /api/design, its title, and its values' names. */
export const SWITCHES: [key: string, title: string, options: [string, string][]][] = [
  [
    "positions",
    "Positions",
    Object.entries({
      learned: "Learned",
      sinusoidal: "Sine waves",
      rotary: "Rotary",
      relative: "Relative bias",
      none: "None",
    }),
  ],
  ["arrangement", "Wiring", Object.entries(ARRANGEMENTS)],
  ["norm", "Norm", Object.entries(NORMS)],
  ["gated", "MLP", [["false", "Plain"], ["true", "Gated"]]],
  ["bias", "Biases", [["true", "With"], ["false", "Without"]]],
  ["tied", "Unembedding", [["true", "Tied"], ["false", "Its own"]]],
  ["task", "Predicts", [["next_token", "Next"], ["masked_token", "Masked"]]],
];
