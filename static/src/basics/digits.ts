/** Numbers for a column that is added up: the same decimals, unless that would hide one. */

import { formatValue, signed, withMinus } from "./numbers.ts";

export function digits(value: number): string {
  const size = Math.abs(value);
  if (Number.isNaN(value)) return "not finite";
  if (size === 0 || !Number.isFinite(size)) return formatValue(value);
  const text = size < 0.001 ? value.toExponential(1) : value.toFixed(size < 1000 ? 3 : 1);
  return text.replaceAll("-", "−");
}

export const signedDigits = (value: number) => signed(value, digits);

/** Operands are multiplied and not added, so a large one can spare its decimals. */
export function operandDigits(value: number): string {
  if (Number.isInteger(value)) return withMinus(value);
  return Math.abs(value) >= 10 ? formatValue(value) : digits(value);
}
