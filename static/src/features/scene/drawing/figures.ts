/** Numbers, as short as the drawing needs them. */

import { withMinus } from "../../../basics/numbers.ts";

/** From 0 to 1, even if an edit has made it NaN. Only a tooltip or a colour may show that. */
export const unit = (share: number) => Math.min(Math.max(share || 0, 0), 1);

/** An edit can make a value too long to write out. */
export const isHuge = (value: number) => Math.abs(value) >= 1e6;

/** JSON has `null` for whatever is not finite. */
export const formatFixed = (value: number | null, decimals = 1) =>
  withMinus(isHuge(value ?? 0) ? value!.toExponential(0) : (value ?? NaN).toFixed(decimals));

/** With an exponent, where so few decimals would lose it: a gradient can be of any size. */
export function formatSmall(value: number, decimals = 3): string {
  const more = decimals > 2 ? 1 : 0;
  if (!(Math.abs(value) < 10 ** (more - decimals))) return formatFixed(value, decimals);
  return value ? value.toExponential(more).replaceAll("-", "−") : "0";
}

export const formatRough = (value: number) => withMinus(`${Number(value.toPrecision(2))}`);

/** The fewest digits that give back the same float32. */
export function formatExact(value: number): string {
  const forms = Array.from({ length: 9 }, (_, digits) => Number(value.toPrecision(digits + 1)));
  return withMinus(`${forms.find((form) => Math.fround(form) === Math.fround(value)) ?? value}`);
}
