import { upTo } from "./arrays.ts";

export interface Stretch {
  start: number;
  stop: number;
}

/** The page of at most `size` that holds `at`. Pages are counted from the end, so the last is full. */
export function stretchAround(at: number, size: number, count: number): Stretch {
  const stop = count - Math.floor((count - 1 - at) / size) * size;
  const start = Math.max(0, stop - size);
  return { start, stop: Math.min(count, start + size) };
}

export const positionsIn = ({ start, stop }: Stretch) => upTo(stop - start).map((at) => start + at);
