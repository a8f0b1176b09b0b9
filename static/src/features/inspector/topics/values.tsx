/** The numbers of any part that has a vector for each token. */

import type { ComponentChildren } from "preact";
import { lengthOf, row } from "../../../basics/arrays.ts";
import { robustRange } from "../../../basics/colour.ts";
import { followed, TokenName } from "../../../widgets/controls/token_text.tsx";
import { formatCount, formatValue } from "../../../basics/numbers.ts";
import { tracer } from "../../../selection/trace/starts.ts";
import { tensor } from "../../../widgets/data/sources.ts";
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

interface MapProps {
  shown: Live;
  name: string;
  title: string;
  note: string;
  lesson?: ComponentChildren;
  noun?: string;
  /** Its words say what decides each row. */
  ruled?: boolean;
  /** The figure that ends a row. */
  after?: (values: Float32Array, position: number) => ComponentChildren;
  /** Stands between a token and its row. */
  between?: (position: number) => ComponentChildren;
  onPick?: (place: number) => void;
}

/** A row for each token near the followed one. */
export function TokenMap(
  { shown, name, noun, ruled, after, between, onPick, ...section }: MapProps,
) {
  const { tokens } = shown;
  const stretch = stretchAround(shown.position, ROWS, tokens.length);
  const sources = { rows: tensor(shown, name, `${stretch.start}:${stretch.stop}`) };
  return (
    <Measured name="token-map" sources={sources} results={ruled ? ["rows"] : []} {...section}>
      {({ rows }) => (
        <>
          <Barcodes
            noun={noun}
            rows={positionsIn(stretch).map((position, at) => ({
              label: (
                <>
                  <TokenName tokens={tokens} position={position} />
                  {between?.(position)}
                </>
              ),
              values: row(rows, at),
              after: after?.(row(rows, at), position),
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
  const sources = rows.map(([, name]) => [name, tensor(shown, name, `${shown.position}`)] as const);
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
            values: vectors[name].values,
            after: !byHand.value && formatValue(lengthOf(vectors[name].values)),
            onTrace: tracer(shown, name, shown.position),
          }))}
        />
      )}
    </Measured>
  );
}

interface VectorProps {
  values: Float32Array;
  noun: string;
  /** Makes each row a head. */
  perHead?: number;
  onTrace: (place: number) => void;
  onPick?: (place: number) => void;
}

/** Every value of one vector, folded into rows. */
export function Vector({ values, noun, perHead, onPick, onTrace }: VectorProps) {
  const range = robustRange(values);
  const columns = perHead ??
    Math.min(values.length, 16 * Math.ceil(Math.sqrt(values.length * 3) / 16));
  return (
    <>
      <Mosaic
        label={`${formatCount(values.length)} ${noun}s`}
        {...{ values, columns, range, onPick, onTrace }}
        height={perHead ? `${Math.min(values.length / columns * sized(12, 24), 360)}px` : undefined}
        name={(cell) =>
          perHead
            ? `head ${Math.floor(cell / perHead)}, ${noun} ${cell % perHead}`
            : `${noun} ${cell}`}
      />
      <Legend
        range={range}
        note={perHead ? "A row for each head." : byHand.value ? undefined : `${columns} to a row.`}
      />
    </>
  );
}

export function FollowedVector({ shown, part }: PanelProps) {
  return (
    <Measured
      name="vector"
      title={<>The numbers for {followed(shown)}</>}
      sources={{ vector: tensor(shown, part.name, `${shown.position}`) }}
    >
      {({ vector: { shape, values } }) => (
        <Vector
          values={values}
          noun={part.axes.includes("vocabulary") ? "token" : "channel"}
          perHead={shape[1]}
          onTrace={tracer(shown, part.name, shown.position)}
        />
      )}
    </Measured>
  );
}

export function ValuesPanel({ shown, part }: PanelProps) {
  return (
    <>
      <Operands shown={shown} part={part} />
      <FollowedVector shown={shown} part={part} />
      <TokenMap
        shown={shown}
        name={part.name}
        title="Token by token"
        note="length"
        after={(values) => formatValue(lengthOf(values))}
      />
    </>
  );
}
