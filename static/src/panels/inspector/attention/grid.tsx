import { batch } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { upTo } from "../../../arrays.ts";
import { cssColour, diverging, headColour, toRgb } from "../../../colour.ts";
import * as selection from "../../../state/selection.ts";
import { theme } from "../../../state/theme.ts";
import { shareOf, tipped } from "../marks/tip.tsx";
import type { Live } from "../state.ts";

export function goToHead({ block, head }: { block: number; head: number }): void {
  batch(() => ([selection.block.value, selection.head.value] = [block, head]));
}

interface Props {
  shown: Live;
  /** Blocks × heads × side × side, from 0 to 1. */
  values: Float32Array;
  side: number;
  /** A tile's columns, if it is not square. */
  across?: number;
  describe: (value: number, row: number, column: number) => string;
  /** For values of either sign, with one more column for each block's MLP. */
  signed?: { range: number; column: number; onPick: (block: number, column: number) => void };
}

/** A tile for every head of every block, with block 0 at the bottom as in the scene. */
export function HeadGrid({ shown, values, side, across: span = side, describe, signed }: Props) {
  const { blocks, model: { spec: { heads } } } = shown;
  const columns = signed ? heads + 1 : heads;
  const canvas = useRef<HTMLCanvasElement>(null);
  const [width, height] = [columns * span, blocks * side];

  function cellAt(x: number, y: number) {
    const [block, head] = [blocks - 1 - Math.floor(y / side), Math.floor(x / span)];
    const [row, column] = [y % side, x % span];
    const value = values[((block * columns + head) * side + row) * span + column];
    return { block, head, row, column, value };
  }
  const under = (across: number, down: number) =>
    cellAt(Math.floor(across * width), Math.floor(down * height));

  useLayoutEffect(() => {
    const image = new ImageData(width, height);
    const colours = upTo(heads)
      .map((head) => toRgb(side * span > 1 ? headColour(head, heads) : cssColour("--text")));
    for (let pixel = 0; pixel < width * height; pixel++) {
      const { head, value } = cellAt(pixel % width, Math.floor(pixel / width));
      const opacity = 255 * (side * span > 1 ? Math.sqrt(value) : value);
      const colour = signed
        ? [...diverging(value, signed.range), 255]
        : [...colours[head], opacity];
      image.data.set(colour, pixel * 4);
    }
    canvas.current!.getContext("2d")!.putImageData(image, 0, 0);
  }, [values, theme.value]);

  function pick(event: MouseEvent) {
    const cell = under(...shareOf(event));
    if (signed) signed.onPick(cell.block, cell.head);
    else goToHead(cell);
  }

  const ticks = (count: number, most: number) =>
    upTo(count).map((at) => <span key={at}>{at % Math.ceil(count / most) === 0 && at}</span>);
  return (
    <div class="every-head" style={{ "--blocks": blocks, "--heads": columns }}>
      <div class="block-ticks" aria-hidden="true">
        {ticks(blocks, heads > 32 ? 12 : signed ? 16 : 32)}
      </div>
      <div class="tiles" data-ruled={heads <= 32}>
        <canvas
          ref={canvas}
          role="img"
          aria-label="Every head of every block"
          {...{ width, height }}
          onClick={pick}
          {...tipped((across, down) => {
            const { block, head, row, column, value } = under(across, down);
            return `block ${block}, ${head < heads ? `head ${head}` : "MLP"}: ${
              describe(value, row, column)
            }`;
          })}
        />
        <i style={{ "--block": shown.block, "--head": signed?.column ?? shown.head }} />
      </div>
      <div class="head-ticks" aria-hidden="true">
        {ticks(heads, 12)}
        {signed && <span>MLP</span>}
      </div>
    </div>
  );
}
