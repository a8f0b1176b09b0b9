/** From a drawing's paints to the theme's colours. */

import { cssColour, headColour, mix, type Rgb, toRgb } from "../../../basics/colour.ts";
import { unit } from "../drawing/figures.ts";
import type { Ink, Paint } from "../drawing/shapes.ts";

export type Palette = (paint: Paint) => Rgb;

/** Reads the stylesheet once for each ink: make a new one when the theme changes. */
export function paletteFor(heads: number): Palette {
  const known = new Map<Ink, Rgb>();
  function inked(ink: Ink): Rgb {
    if (!known.has(ink)) {
      known.set(
        ink,
        toRgb(typeof ink === "number" ? headColour(ink, heads) : cssColour(`--${ink}`)),
      );
    }
    return known.get(ink)!;
  }
  return (paint) =>
    Array.isArray(paint) ? mix(inked(paint[0]), inked(paint[1]), unit(paint[2])) : inked(paint);
}
