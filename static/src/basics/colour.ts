/** The colour scales, from the stylesheet's tokens. Reading one subscribes to the theme. */

import { computed } from "@preact/signals";
import { divergingScale, headPalette, toRgb } from "./scales.ts";
import { theme } from "./theme.ts";

export { isLight, mix, type Rgb, robustRange, toHex, toRgb } from "./scales.ts";

const NAMED_HEADS = 12;

/** A design token's value, such as `#edc670` for `--selection`. */
export function cssColour(name: `--${string}`): string {
  theme.value;
  return getComputedStyle(document.documentElement).getPropertyValue(name).trim();
}

const palette = computed(() =>
  headPalette(Array.from({ length: NAMED_HEADS }, (_, head) => cssColour(`--head-${head}`)))
);

/** As `#rrggbb`. */
export function headColour(head: number, heads: number): string {
  return palette.value(head, heads);
}

const scale = computed(() =>
  divergingScale(cssColour("--negative"), cssColour("--zero"), cssColour("--positive"))
);

const undefinedValue = computed(() => toRgb(cssColour("--text")));

/** Red, green and blue from 0 to 255, saturating at ±`range`. NaN and ±∞ are off the scale. */
export function diverging(value: number, range: number) {
  return Number.isFinite(value) ? scale.value(value / range) : undefinedValue.value;
}
