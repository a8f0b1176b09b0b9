/** Numbers to more digits, in a model that is small enough to check by hand. */

import { formatValue, withMinus } from "../../basics/numbers.ts";
import { byHand } from "../../selection/inspector.ts";

/** Four decimals at most: 1.8415, −0.5, 0. */
export const printed = (value: number) => withMinus(Number(value.toFixed(4)));

/** A number in a worked sum, to the digits that the cells beside it have. */
export const worked = (value: number) => (byHand.value ? printed : formatValue)(value);

/** To so many places, or to four where it is checked by hand. */
export const decimals = (value: number, places: number) =>
  withMinus(value.toFixed(byHand.value ? 4 : places));
