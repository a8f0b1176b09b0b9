import { robustRange } from "../../../basics/colour.ts";
import { followed } from "../../../widgets/controls/token_text.tsx";
import { slice, weight } from "../../../widgets/data/sources.ts";
import { Barcodes } from "../../../widgets/marks/barcodes.tsx";
import { Mosaic } from "../../../widgets/marks/mosaic.tsx";
import { Measured } from "../../../widgets/section.tsx";
import { byHand, type PanelProps } from "../../../selection/inspector.ts";

/** Every number that goes into a matrix product, where there are few enough to check by hand. */
export function Operands({ shown, part }: PanelProps) {
  if (!byHand.value || part.op !== "linear") return null;
  const [matrix, bias] = part.weights.map(({ name }) => weight(shown, name));
  const own = (name: string) => slice(shown, name, shown.position);
  return (
    <Measured
      name="operands"
      title={<>The product for {followed(shown)}</>}
      lesson={`Multiply x by a column of W, entry by entry, and add up${
        bias ? ", with that column's b" : ""
      }. Each column gives one number of the result.`}
      sources={{ result: own(part.name), x: own(part.reads[0]), matrix, ...bias && { bias } }}
      results={["result"]}
    >
      {({ x, matrix, bias, result }) => {
        const [inputs, columns] = [x.values.length, result.values.length];
        // It is stored with its outputs first, and the formula has them across.
        const values = matrix.values
          .map((_, cell) => matrix.values[cell % columns * inputs + Math.floor(cell / columns)]);
        return (
          <>
            <Barcodes legend={false} rows={[{ label: <b>x</b>, ...x }]} />
            <figure class="matrix">
              <figcaption>
                <b>W</b>
              </figcaption>
              <Mosaic
                label="The matrix"
                {...{ values, columns }}
                range={robustRange(values)}
                name={(cell) => `row ${Math.floor(cell / columns)}, column ${cell % columns}`}
              />
            </figure>
            <Barcodes
              rows={[...bias ? [{ label: <b>b</b>, ...bias }] : [], { label: <b>=</b>, ...result }]}
            />
          </>
        );
      }}
    </Measured>
  );
}
