/** The block's tensors and matrices at one scale, with the sample that the stage draws of each. */

import { upTo } from "../../../basics/arrays.ts";
import { counted, formatCount } from "../../../basics/numbers.ts";
import { drawBody } from "../drawing/block.ts";
import { choiceOf } from "../drawing/captions.ts";
import type { Paint } from "../drawing/shapes.ts";
import { drawShelf } from "../drawing/shelf.ts";
import { blockTitle, type Subject } from "../drawing/subject.ts";
import { haloed, ink, Paper, pressable, Words } from "../flat/marks.tsx";
import { NARROW } from "../flat/sheet.ts";
import { layOut, type Size } from "../plan/layout.ts";
import { options } from "../state.ts";
import { areaOf, type Extent, measure, type Measured, type Tiles, tokensOf } from "./extents.ts";

const [MARGIN, TOP, GAP, TEXT] = [16, 92, 4, 46];
/** The width of the words beside the rectangles, as of the callouts beside the 3D drawing. */
const WORDS = 200;
const INKS = { weights: "bar", values: "negative", drawn: "selection" };

const tallest = (extents: Extent[]) => Math.max(0, ...extents.map(({ down }) => down));

interface Place {
  x: number;
  y: number;
  /** Pixels for each number. */
  scale: number;
  /** Where rectangles are cut off. */
  edge: number;
}

function Rectangles(
  { extents, paint, x, y, scale, edge }: Place & { extents: Extent[]; paint: Paint },
) {
  let next = x;
  const shapes = extents.map(({ across, down }, key) => {
    const [left, whole] = [next, across * scale];
    next += whole + GAP;
    const width = Math.max(0, Math.min(whole, edge - left));
    return <rect key={key} x={left} y={y} width={width} height={down * scale} fill={ink(paint)} />;
  });
  return <g class={`scale-${paint}`}>{shapes}</g>;
}

function Experts({ tiles, whole, x, y, scale }: Place & { tiles: Tiles; whole: Extent }) {
  const { columns, rows, working } = tiles;
  const [width, height] = [whole.across * scale / columns, whole.down * scale / rows];
  return (
    <g class="scale-experts" stroke={ink("stage")}>
      {upTo(columns * rows).map((expert) => (
        <rect
          key={expert}
          x={x + expert % columns * width}
          y={y + Math.floor(expert / columns) * height}
          width={width}
          height={height}
          fill={ink(working.includes(expert) ? "lead" : INKS.weights)}
        />
      ))}
    </g>
  );
}

function Entry({ measured, narrow, ...at }: Place & { measured: Measured; narrow: boolean }) {
  const { layer, values, weights, drawn, tiles } = measured;
  const share = tiles && `: ${tiles.working.length} of ${tiles.columns * tiles.rows} at work`;
  const place = { ...at, y: at.y + (narrow ? TEXT : 2) };
  const side = Math.sqrt(drawn) * at.scale;
  const length = Math.max(
    ...[values, weights].map((all) => all.reduce((sum, one) => sum + one.across, 0)),
  );
  const overrun = length * at.scale / (at.edge - at.x);
  const lines = [
    drawn
      ? `${formatCount(drawn)} drawn of ${counted(areaOf(values), "value")}`
      : counted(areaOf(values), "value"),
    weights.length ? counted(areaOf(weights), "weight") : "",
  ];
  const under = place.y + tallest(values) * at.scale + GAP;
  return (
    <g data-layer={layer.key} {...pressable(choiceOf(layer))}>
      <rect x={MARGIN} y={at.y} width={WORDS - MARGIN} height={TEXT - 4} fill={ink("stage")} />
      <Words x={MARGIN} y={at.y + 7} size={12} paint="text" strong>
        {layer.title + (share ?? "")}
      </Words>
      {lines.map((line, row) => (
        <Words
          key={row}
          x={MARGIN}
          y={at.y + 21 + row * 14}
          kind="measure"
          room={narrow ? Infinity : WORDS - MARGIN}
        >
          {line}
        </Words>
      ))}
      <Rectangles extents={values} paint={INKS.values} {...place} />
      {tiles
        ? <Experts tiles={tiles} whole={weights[0]} {...place} y={under} />
        : <Rectangles extents={weights} paint={INKS.weights} {...place} y={under} />}
      {drawn > 0 && (
        <g>
          <circle
            cx={at.x - 12}
            cy={place.y + 5}
            r="6"
            fill="none"
            stroke={ink(["selection", "stage", 0.5])}
          />
          <rect
            class="scale-drawn"
            x={at.x - 12 - side / 2}
            y={place.y + 5 - side / 2}
            width={side}
            height={side}
            fill={ink(INKS.drawn)}
          />
        </g>
      )}
      {overrun > 1 && (
        <g {...haloed()}>
          <Words x={at.edge - 6} y={place.y + 14} anchor="end" paint="text">
            {`goes on: ${overrun.toFixed(1)} times this wide →`}
          </Words>
        </g>
      )}
    </g>
  );
}

export function TrueScale({ subject, size }: { subject: Subject; size: Size }) {
  const narrow = size.width < NARROW;
  const stage = { ...size, width: size.width - (narrow ? 0 : WORDS) };
  const layout = layOut(subject.layers, stage, 1);
  const patches = [drawBody, drawShelf].flatMap((draw) =>
    draw(subject, layout, options.value).patches
  );
  const entries = measure(subject, patches);
  const [x, edge] = [narrow ? MARGIN + 20 : WORDS + 30, size.width];
  const depth = ({ values, weights }: Measured) => tallest(values) + tallest(weights);
  const { unit, channel } = subject.model.sizes;
  const scale = Math.min(
    Math.max(size.height - TOP - entries.length * 26, 300) /
      entries.reduce((sum, one) => sum + depth(one), 0),
    (edge - x - MARGIN) /
      Math.max(unit * 2, channel * 3, entries.find(({ tiles }) => tiles)?.weights[0].across ?? 0),
  );
  let y = TOP;
  const tops = entries.map((entry) => {
    const [top, tall] = [y, depth(entry) * scale + GAP];
    y += (narrow ? TEXT + Math.max(tall, 10) : Math.max(TEXT, tall)) + 8;
    return top;
  });
  const source = subject.recording?.cross ? `${subject.recording.other!.tokens.length} + ` : "";
  const keys = [
    [INKS.weights, "Weights"],
    [INKS.values, `Values, ${source}${counted(tokensOf(subject), "token")}`],
    ...subject.recording ? [[INKS.drawn, "Drawn in 3D"]] : [],
  ];
  return (
    <Paper
      width={size.width}
      height={Math.ceil(y)}
      title={`${blockTitle(subject)} at true scale`}
      subtitle={`Every number has the same area. A pixel holds ${
        Number((scale ** -2).toPrecision(2)).toLocaleString("en-US")
      }.`}
    >
      {keys.map(([paint, text], at) => (
        <g key={paint} transform={`translate(${MARGIN + [0, 76, source ? 246 : 216][at]} 66)`}>
          <rect y="-4" width="8" height="8" fill={ink(paint)} />
          <Words x={13} y={0} paint="text-2">{text}</Words>
        </g>
      ))}
      {entries.map((measured, at) => (
        <Entry key={measured.layer.key} {...{ measured, narrow, x, y: tops[at], scale, edge }} />
      ))}
    </Paper>
  );
}
