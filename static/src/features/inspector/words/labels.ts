/** Where the words of a map stand, so that none covers another word or a point. */

export interface Spot {
  x: number;
  y: number;
}

export interface Box extends Spot {
  width: number;
  height: number;
}

/** Points in a frame, on one scale for both axes, so that distances stay true. */
export function fitted(points: Spot[], { x, y, width, height }: Box): Spot[] {
  const [across, up] = (["x", "y"] as const).map((axis) => {
    const values = points.map((point) => point[axis]);
    const [least, most] = [Math.min(...values), Math.max(...values)];
    return { middle: (least + most) / 2, span: Math.max(most - least, 1e-6) };
  });
  const scale = Math.min(width / across.span, height / up.span);
  return points.map((point) => ({
    x: x + width / 2 + (point.x - across.middle) * scale,
    y: y + height / 2 - (point.y - up.middle) * scale,
  }));
}

const overlap = (a: Box, b: Box) =>
  Math.abs(a.x - b.x) < (a.width + b.width) / 2 && Math.abs(a.y - b.y) < (a.height + b.height) / 2;

const GAPS = [5, 12, 20, 30, 42];
const TURNS = [0, 8, 4, 12, 1, 15, 7, 9, 2, 14, 6, 10, 3, 13, 5, 11].map((n) => n * Math.PI / 8);
const DOT = 7;

/** For each point and its word's size, the word's box by its centre, or `null` if none fits. */
export function placed(words: Box[], width: number, height: number): (Box | null)[] {
  const taken = words.map(({ x, y }) => ({ x, y, width: DOT, height: DOT }));
  const fits = (box: Box) =>
    Math.min(box.x, width - box.x) >= box.width / 2 &&
    Math.min(box.y, height - box.y) >= box.height / 2 &&
    !taken.some((other) => overlap(box, other));
  return words.map((word) => {
    const box = GAPS.flatMap((gap) =>
      TURNS.map((turn) => ({
        ...word,
        x: word.x + Math.cos(turn) * (gap + word.width / 2),
        y: word.y - Math.sin(turn) * (gap + word.height / 2),
      }))
    ).find(fits);
    if (box) taken.push(box);
    return box ?? null;
  });
}
