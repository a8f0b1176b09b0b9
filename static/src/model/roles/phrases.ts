/** A few words on what a part holds for one token, whose name takes the place of the star. */

const QUERY = ["Query", "what * looks for"];
const KEY = ["Key", "what * offers"];

const PHRASES: Record<string, string[]> = {
  embedding: ["Embedding", "the table’s row for *"],
  positions: ["Position", "where * stands"],
  token_type: ["Token type", "which sentence * is in"],
  distance_bias: ["Position bias", "what distance adds to the scores of *"],
  norm: ["", "the numbers of *, brought to a steady size"],
  query: QUERY,
  key: KEY,
  value: ["Value", "what * hands over"],
  turned_query: ["Turned query", "what * looks for, turned by its position"],
  turned_key: ["Turned key", "what * offers, turned by its position"],
  output_projection: ["Attention’s output", "what the heads found for *"],
  up_projection: ["Up projection", "what each unit measures in *"],
  gate: ["Gates", "how far each opens for *"],
  units: ["MLP units", "how strongly each fires for *"],
  down_projection: ["The MLP’s output", "what its units make of *"],
  router: ["Router", "each expert’s score for *"],
  expert_units: ["Experts", "the few that work on *"],
  expert_sum: ["The experts’ output", "what they make of *"],
  stream: ["Stream", "all that * carries so far"],
  logits: ["Logits", "the highest scores at *"],
};

/** Where the table has no name, it is that of the part's `step`. */
export function phraseOf({ role }: { role: string }, step = "") {
  const [name, words] = PHRASES[role] ?? ["", "its numbers for *"];
  return { name: name || step, words };
}
