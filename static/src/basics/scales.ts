/** The arithmetic of the colour scales. */

export type Rgb = [red: number, green: number, blue: number];

export function toRgb(hex: string): Rgb {
  // A minifier shortens #ffffff to #fff.
  const digits = hex.length === 4 ? hex.slice(1).replace(/./g, "$&$&") : hex.slice(1);
  return [0, 2, 4].map((at) => parseInt(digits.slice(at, at + 2), 16)) as Rgb;
}

export function toHex(colour: Rgb): string {
  return `#${colour.map((level) => Math.round(level).toString(16).padStart(2, "0")).join("")}`;
}

export function mix(from: Rgb, to: Rgb, share: number): Rgb {
  const level = (channel: number) => from[channel] + (to[channel] - from[channel]) * share;
  return [level(0), level(1), level(2)];
}

/** Dark text reads better on it than white. */
export const isLight = ([red, green, blue]: Rgb) => 0.3 * red + 0.6 * green + 0.1 * blue > 128;

/** Maps −1 to 1, and clips beyond. */
export function divergingScale(negative: string, zero: string, positive: string) {
  const [low, middle, high] = [negative, zero, positive].map(toRgb);
  return (share: number) => mix(middle, share < 0 ? low : high, Math.min(Math.abs(share) || 0, 1));
}

/** The magnitude that 98% of the finite values stay within, so that outliers wash nothing out. */
export function robustRange(values: ArrayLike<number>): number {
  const all = new Float32Array(values.length);
  let finite = 0;
  // A typed array's `map` and `filter` take several times as long as this, and the sort.
  for (let at = 0; at < values.length; at++) {
    if (Number.isFinite(values[at])) all[finite++] = Math.abs(values[at]);
  }
  const sizes = all.subarray(0, finite).sort();
  return sizes[Math.ceil(finite * 0.98) - 1] || sizes.at(-1) || 1;
}

/**
 * Colours for any number of heads. Each lap of the named ones is deeper or paler than they are,
 * and lies further on towards the next one, so that no colour repeats.
 */
export function headPalette(named: string[]) {
  const colours = named.map(toRgb);
  return (head: number, heads: number): string => {
    // A few heads take colours from all round the wheel.
    const spread = head * Math.max(1, Math.floor(colours.length / heads));
    const [lap, slot] = [Math.floor(spread / colours.length), spread % colours.length];
    if (lap === 0) return toHex(colours[slot]);
    const onward = Math.floor((lap - 1) / 2) / Math.ceil(heads / colours.length / 2);
    const hue = mix(colours[slot], colours[(slot + 1) % colours.length], onward);
    return toHex(lap % 2 ? mix(hue, [0, 0, 0], 0.3) : mix(hue, [255, 255, 255], 0.4));
  };
}
