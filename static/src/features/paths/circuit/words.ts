/** What a circuit's nodes and edges are called. */

import { formatCount, formatPercent, formatValue, signed } from "../../../basics/numbers.ts";
import { lineText } from "../../../basics/visible.ts";
import type { Answer, Drawn, Edge, Node } from "../../../selection/circuits/finding.ts";

export const LETTERS: Partial<Record<Node["kind"], string>> = { query: "Q", key: "K", value: "V" };

/** Without its input. A key or value that several heads share is named after them all. */
export function nameOf({ kind, block, heads = [] }: Node): string {
  if (heads.length) return `${block}.${[...new Set([heads[0], heads.at(-1)])].join("–")}`;
  return kind === "mlp" ? `MLP ${block}` : kind === "logits" ? "Logits" : "Embedding";
}

export const receiverWords = (node: Node) =>
  nameOf(node) + (node.kind in LETTERS ? ` ${node.kind}` : "");

export const edgeWords = ({ sender, receiver, score }: Edge) =>
  `${nameOf(sender)} → ${receiverWords(receiver)}: ${signed(score, formatValue)}`;

export const percent = (share: number) =>
  formatPercent(share, 0).replace(/^-(?=0%)/, "").replace("-", "−");

/** The measure. Pairs need not share their words. */
export function measureWords({ toward, against }: Answer): string {
  const [word, rival] = [toward, against].map((all) =>
    all.some((own) => own?.id !== all[0]?.id)
      ? "varies"
      : all[0] && `“${lineText(all[0].text.trim() || all[0].text)}”`
  );
  if (word === "varies" || rival === "varies") {
    return against.every(Boolean) ? "each word’s lead over its rival" : "each pair’s measure";
  }
  return rival ? `the lead of ${word} over ${rival}` : `the log-probability of ${word}`;
}

export function title({ edges, faithfulness }: Drawn): string {
  const count = formatCount(edges.length);
  return faithfulness === null
    ? `The ${count} strongest edges`
    : `${count} edges keep ${percent(faithfulness)} of the difference`;
}
