import type { Schemas } from "../api/types.ts";
import { sum } from "../basics/arrays.ts";
import type { Entry } from "./ledger.tsx";
import { counted } from "../basics/numbers.ts";

/** What one head or MLP wrote to a logit. */
export interface Share {
  block: number;
  /** Its sub-layer's. */
  role: "attention" | "cross_attention" | "mlp";
  head: number;
  value: number;
}

/** Block by block: each head, and then the MLP. */
export function sharesOf({ heads, cross_heads, mlps }: Schemas["LogitSplit"]): Share[] {
  return mlps.flatMap((mlp, block) => {
    const of = (role: Share["role"], values: number[] = []) =>
      values.map((value, head) => ({ block, role, head, value }));
    return [
      ...of("attention", heads[block]),
      ...of("cross_attention", cross_heads[block]),
      ...of("mlp", [mlp]),
    ];
  });
}

export const writerName = ({ block, role, head }: Omit<Share, "value">) =>
  role === "mlp" ? `MLP ${block}` : `${role === "attention" ? "" : "cross "}head ${block}.${head}`;

/** The `count` shares of greatest size, and the rest in one row. */
export function largestShares(
  shares: number[],
  count: number,
  noun: string,
  entry: (place: number) => Omit<Entry, "value">,
): Entry[] {
  const order = [...shares.keys()].sort((a, b) => Math.abs(shares[b]) - Math.abs(shares[a]));
  const listed = order.splice(0, order.length > count + 1 ? count : Infinity);
  const rest = {
    label: `the other ${counted(order.length, noun)}`,
    value: sum(order.map((place) => shares[place])),
    rest: true,
  };
  return [
    ...listed.map((place) => ({ ...entry(place), value: shares[place] })),
    ...order.length ? [rest] : [],
  ];
}
