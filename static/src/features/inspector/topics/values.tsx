/** The numbers of any part that has a vector for each token. */

import type { ComponentChildren } from "preact";
import type { Tensor } from "../../../api/npy.ts";
import { axisName } from "../../../model/roles/words.ts";
import { lengthOf, row, unravel } from "../../../basics/arrays.ts";
import { robustRange } from "../../../basics/colour.ts";
import { followed, TokenName } from "../../../widgets/controls/token_text.tsx";
import { formatCount, formatValue } from "../../../basics/numbers.ts";
import { tracer } from "../../../selection/trace/starts.ts";
import { slice, tensor } from "../../../widgets/data/sources.ts";
import { Barcodes } from "../../../widgets/marks/barcodes.tsx";
import { Legend, Mosaic } from "../../../widgets/marks/mosaic.tsx";
import { Pager } from "../../../widgets/pickers.tsx";
import { Measured } from "../../../widgets/section.tsx";
import {
  byHand,
  followToken,
  type Live,
  type PanelProps,
  sized,
} from "../../../selection/inspector.ts";
import { positionsIn, stretchAround } from "../../../basics/stretch.ts";
import { Operands } from "./operands.tsx";

const ROWS = 16;

/** What one place along an axis is called. */
const nounOf = (axis: string) => axis === "vocabulary" ? "token" : axisName(axis);

const length = (values: Float32Array) => formatValue(lengthOf(values));

interface MapProps extends PanelProps {
  title: string;
  note?: string;
  lesson?: ComponentChildren;
  /** Its words say what decides each row. */
  ruled?: boolean;
  /** The figure that ends a row. Left out, its length. */
  after?: (values: Float32Array) => ComponentChildren;
  /** Stands between a token and its row. */
  between?: (position: number) => ComponentChildren;
  onPick?: (place: number) => void;
}

/** A row for each token near the followed one. */
export function TokenMap(
  { shown, part: { name, axes }, ruled, after = length, between, onPick, ...section }: MapProps,
) {
  const { tokens } = shown;
  const stretch = stretchAround(shown.position, ROWS, tokens.length);
  const sources = { rows: tensor(shown, name, `${stretch.start}:${stretch.stop}`) };
  return (
    <Measured
      name="token-map"
      note="length"
      sources={sources}
      results={ruled ? ["rows"] : []}
      {...section}
    >
      {({ rows }) => (
        <>
          <Barcodes
            noun={nounOf(axes.at(-1)!)}
            rows={positionsIn(stretch).map((position, at) => ({
              label: (
                <>
                  <TokenName tokens={tokens} position={position} />
                  {between?.(position)}
                </>
              ),
              values: row(rows, at),
              after: after(row(rows, at)),
              selected: position === shown.position,
              onTrace: tracer(shown, name, position),
              onPick(place) {
                followToken(shown, position);
                if (place !== undefined) onPick?.(place);
              },
            }))}
          />
          <Pager shown={shown} stretch={stretch} />
        </>
      )}
    </Measured>
  );
}

interface AdditionProps {
  shown: Live;
  name: string;
  title: ComponentChildren;
  parts: [label: string, name: string][];
}

/** The followed token's vectors in parts that add up, one under another. */
export function Addition({ shown, parts: rows, ...section }: AdditionProps) {
  const sources = rows.map(([, name]) => [name, slice(shown, name, shown.position)] as const);
  const sums = rows.filter(([label], at) => at && !label.startsWith("+")).map(([, name]) => name);
  return (
    <Measured
      note={!byHand.value && "length"}
      sources={Object.fromEntries(sources)}
      results={sums}
      {...section}
    >
      {(vectors) => (
        <Barcodes
          rows={rows.map(([label, name]) => ({
            label,
            ...vectors[name],
            after: !byHand.value && length(vectors[name].values),
          }))}
        />
      )}
    </Measured>
  );
}

interface VectorProps extends Tensor {
  /** Of its part. It lies along the last of them. */
  axes: string[];
  onTrace: (place: number) => void;
  onPick?: (place: number) => void;
}

/** Every value of one vector, folded into rows. With two axes, as for heads, the rows are its own. */
export function Vector({ values, shape, axes, onPick, onTrace }: VectorProps) {
  const [range, nouns] = [robustRange(values), axes.slice(-shape.length).map(nounOf)];
  const ownRows = shape.length > 1;
  const columns = ownRows
    ? shape.at(-1)!
    : Math.min(values.length, 16 * Math.ceil(Math.sqrt(values.length * 3) / 16));
  const folded = byHand.value ? undefined : `${columns} to a row.`;
  return (
    <>
      <Mosaic
        label={`${formatCount(values.length)} ${nouns.at(-1)}s`}
        {...{ values, columns, range, onPick, onTrace }}
        height={ownRows ? `${Math.min(values.length / columns * sized(12, 24), 360)}px` : undefined}
        name={(cell) => unravel(cell, shape).map((at, axis) => `${nouns[axis]} ${at}`).join(", ")}
      />
      <Legend range={range} note={ownRows ? `A row for each ${nouns.at(-2)}.` : folded} />
    </>
  );
}

export function FollowedVector({ shown, part: { name, axes } }: PanelProps) {
  // Before the tokens' axis there may be the heads', as in a pattern.
  const before = axes.slice(0, axes.indexOf("token"));
  const lead = before.map((axis) => axis === "head" ? shown.head : 0);
  return (
    <Measured
      name="vector"
      title={<>The numbers for {followed(shown)}</>}
      note={before.map((axis, at) => `${nounOf(axis)} ${lead[at]}`).join(", ")}
      sources={{ vector: slice(shown, name, ...lead, shown.position) }}
    >
      {({ vector }) => <Vector {...vector} axes={axes} />}
    </Measured>
  );
}

export const ValuesPanel = (props: PanelProps) => (
  <>
    <Operands {...props} />
    <FollowedVector {...props} />
    {props.part.axes[0] === "token" && <TokenMap {...props} title="Token by token" />}
  </>
);
