/** One colour for each block, and one scale for every thread. */

const HUES = [10, 6, 7, 9];

export const colourOf = (block: number) => `var(--head-${HUES[block % HUES.length]})`;

/** For words, which need more contrast than a line does. */
export const inked = (colour: string) => `color-mix(in srgb, ${colour} 74%, var(--text))`;

/** Fainter threads are not drawn. */
export const FAINTEST = 0.02;

export const threadWidth = (weight: number, widest: number) => 0.45 + (widest - 0.45) * weight;
export const threadOpacity = (weight: number) => Math.min(1, 0.2 + 1.5 * weight);
