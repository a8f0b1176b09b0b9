import type { Entry } from "../ledger.tsx";
import { counted } from "../../text/numbers.ts";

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
    value: total(order.map((place) => shares[place])),
    rest: true,
  };
  return [
    ...listed.map((place) => ({ ...entry(place), value: shares[place] })),
    ...order.length ? [rest] : [],
  ];
}

export const total = (shares: number[]) => shares.reduce((sum, share) => sum + share, 0);
