import { batch } from "@preact/signals";
import { upTo } from "../../../basics/arrays.ts";
import { cssColour, headColour, toRgb } from "../../../basics/colour.ts";
import * as selection from "../../../selection/selection.ts";
import { theme } from "../../../basics/theme.ts";
import { usePixels } from "../../../widgets/marks/pixels.ts";
import { shareOf, tipped } from "../../../widgets/marks/tip.tsx";
import type { Live } from "../../../selection/inspector.ts";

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
}

/** A tile for every head of every block, with block 0 at the bottom as in the scene. */
export function HeadGrid({ shown, values, side, across: span = side, describe }: Props) {
  const { blocks, model: { spec: { heads } } } = shown;

  const [width, height] = [heads * span, blocks * side];

  function cellAt(x: number, y: number) {
    const [block, head] = [blocks - 1 - Math.floor(y / side), Math.floor(x / span)];
    const [row, column] = [y % side, x % span];
    const value = values[((block * heads + head) * side + row) * span + column];
    return { block, head, row, column, value };
  }
  const under = (across: number, down: number) =>
    cellAt(Math.floor(across * width), Math.floor(down * height));

  // A tile of one cell is a score, in grey. A pattern has its head's colour.
  const isScore = side * span === 1;
  const colours = upTo(heads).map((head) =>
    toRgb(isScore ? cssColour("--text") : headColour(head, heads))
  );
  const canvas = usePixels(width * height, (pixel) => {
    const { head, value } = cellAt(pixel % width, Math.floor(pixel / width));
    return [...colours[head], 255 * (isScore ? value : Math.sqrt(value))];
  }, [values, theme.value]);

  const ticks = (count: number, most: number) =>
    upTo(count).map((at) => <span key={at}>{at % Math.ceil(count / most) === 0 && at}</span>);
  return (
    <div class="every-head" style={{ "--blocks": blocks, "--heads": heads }}>
      <div class="block-ticks" aria-hidden="true">
        {ticks(blocks, heads > 32 ? 12 : 32)}
      </div>
      <div class="tiles" data-ruled={heads <= 32}>
        <canvas
          ref={canvas}
          role="img"
          aria-label="Every head of every block"
          {...{ width, height }}
          onClick={(event) => goToHead(under(...shareOf(event)))}
          {...tipped((across, down) => {
            const { block, head, row, column, value } = under(across, down);
            return `block ${block}, head ${head}: ${describe(value, row, column)}`;
          })}
        />
        <i style={{ "--block": shown.block, "--head": shown.head }} />
      </div>
      <div class="head-ticks" aria-hidden="true">
        {ticks(heads, 12)}
      </div>
    </div>
  );
}
