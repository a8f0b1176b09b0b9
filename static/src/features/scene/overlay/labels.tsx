/** The text and signs that lie over the canvas, and follow the camera. */

import { isLight, toHex } from "../../../basics/colour.ts";
import {
  cellWidth,
  isWhole,
  nearness,
  PRINTED,
  printFor,
  shownGrid,
  visibleCells,
} from "../drawing/cells.ts";
import { boundsOf, growthOf, type Lettering, letteringOf } from "../drawing/lettering.ts";
import { isHidden } from "../drawing/pick.ts";
import { CROSS, type Drawing, type Mark, onSheet } from "../drawing/shapes.ts";
import { JOIN } from "../drawing/shelf.ts";
import { type Camera, project, slopeOf } from "../plan/camera.ts";
import { LEGENDS, TITLE } from "../plan/layout.ts";
import { colourOf } from "../render/values.ts";
import { camera, drawing, hit, layout, palette } from "../state.ts";
import { subject } from "../subject.ts";
import { TraceMarks } from "../trace/marks.tsx";
import { surveyOf } from "../trace/spots.ts";

interface Seen {
  drawing: Drawing;
  camera: Camera;
}

/** A longer leader, as a share of the width, would run across the threads. */
const LONGEST_LEADER = 0.2;

/** The strip at the right edge where the drawing fades out. */
const FADE = 12;

const SIGNS = {
  plus: "M-6 0H6M0-6V6",
  join: "M-4 0H4M0-4V4",
  read: "M-5-5L6 0-5 5Z",
  add: "M5-5L-6 0 5 5Z",
  up: "M-4 2L0-3 4 2",
  cut: CROSS,
};

const sheared = (camera: Camera) => `matrix(1 ${slopeOf(camera).toFixed(4)} 0 1 0 0)`;

function Text({ lettering, camera }: { lettering: Lettering; camera: Camera }) {
  const { label, text, size, squeeze, x, y } = lettering;
  const { lie, colour, points } = label;
  const turn = lie === "face" ? sheared(camera) : lie === "upright" ? "rotate(-90)" : "";
  const side = label.anchor === "start" ? -1 : 1;
  const end = points && project(camera, points);
  return (
    <>
      {end && (
        <g class="thread-leader">
          {Math.abs(end.x - x) < LONGEST_LEADER * camera.width * camera.view.zoom && (
            <path d={`M${x + 4 * side} ${y}h${6 * side}L${end.x} ${end.y}`} />
          )}
          <circle cx={end.x} cy={end.y} r="2.6" />
        </g>
      )}
      <text
        class={label.style.replace(/\S+/g, "label-$&")}
        transform={`translate(${x.toFixed(1)} ${y.toFixed(1)}) ${turn} scale(${squeeze} 1)`}
        font-size={size.toFixed(1)}
        text-anchor={label.anchor ?? "middle"}
        style={colour === undefined ? undefined : { fill: toHex(palette.value(colour)) }}
      >
        {text}
        {label.figure && <tspan class="label-figure" dx="2">{` ${label.figure}`}</tspan>}
      </text>
    </>
  );
}

function Sign({ mark: { at, sign }, drawing, camera }: Seen & { mark: Mark }) {
  if (isHidden(drawing, camera, at)) return null;
  const { x, y } = project(camera, at);
  const turn = sign === "read" || sign === "add" ? sheared(camera) : "";
  return (
    <g class={`sign-${sign}`} transform={`translate(${x} ${y}) scale(${growthOf(camera)}) ${turn}`}>
      {sign === "plus" && <circle r="12" />}
      {sign === "join" && <circle r={JOIN} />}
      {sign === "cut" && <circle r="6.5" />}
      <path d={SIGNS[sign]} />
    </g>
  );
}

/** Every value in view, once the cells are large enough to hold them. */
function Values({ drawing, camera }: Seen) {
  const texts = drawing.patches.flatMap((patch) => {
    const shown = shownGrid(patch, camera.view.zoom);
    const width = cellWidth(patch, camera);
    const height = Math.abs(patch.down.dot(camera.up)) * camera.scale / shown.rows;
    const legible = patch.printed ? width >= PRINTED.solid * 0.9 : nearness(patch, camera) === 1;
    if (!isWhole(patch, shown) || !legible || height < 8) return [];
    const { size, print } = printFor(patch, width, height);
    return visibleCells(patch, shown, camera).map(({ index, along, deep }) => {
      const at = onSheet(patch, along, deep);
      if (isHidden(drawing, camera, at)) return null;
      const { x, y } = project(camera, at);
      return (
        <text
          key={`${patch.tensor} ${patch.position} ${index} ${patch.down.y}`}
          class={isLight(colourOf(patch, index)) ? "on-light" : "on-dark"}
          transform={`translate(${x.toFixed(1)} ${y.toFixed(1)}) ${
            patch.down.y ? "" : sheared(camera)
          }`}
          font-size={size.toFixed(1)}
        >
          {print(patch.values[index])}
        </text>
      );
    });
  });
  return <g class="cell-values">{texts}</g>;
}

function HoveredCell() {
  const { patch, cell } = hit.value ?? {};
  if (!patch || !cell) return null;
  const { columns, rows } = shownGrid(patch, camera.value!.view.zoom);
  const corners = [[-1, -1], [1, -1], [1, 1], [-1, 1]].map(([right, front]) => {
    const corner = onSheet(patch, cell.along + right / 2 / columns, cell.deep + front / 2 / rows);
    const { x, y } = project(camera.value!, corner);
    return `${x},${y}`;
  });
  return <polygon class="hovered-cell" points={corners.join(" ")} />;
}

function Traced({ drawing, camera, letterings }: Seen & { letterings: Lettering[] }) {
  const { trace, recording } = subject.value!;
  if (!trace || !recording || layout.value!.closed > 0.5) return null;
  const signs = drawing.marks.map(({ at }) => ({ ...project(camera, at), width: 24, height: 24 }));
  const corners = [
    { ...TITLE, x: TITLE.width / 2, y: TITLE.height / 2 },
    { ...LEGENDS, x: camera.width - LEGENDS.width / 2, y: camera.height - LEGENDS.height / 2 },
  ];
  return (
    <TraceMarks
      trace={trace}
      recording={recording}
      survey={surveyOf(drawing, layout.value!, camera, recording)}
      taken={[...letterings.map(boundsOf), ...signs, ...corners]}
      room={{ width: camera.width - FADE, height: camera.height }}
    />
  );
}

export function Labels() {
  if (!drawing.value) return null;
  const seen = { drawing: drawing.value, camera: camera.value! };
  const letterings = letteringOf(seen.drawing, seen.camera);
  return (
    <svg class="stage-labels" aria-hidden="true">
      {seen.drawing.marks.map((mark, key) => <Sign key={key} mark={mark} {...seen} />)}
      {letterings.map((one, key) => <Text key={key} lettering={one} camera={seen.camera} />)}
      <Values {...seen} />
      <HoveredCell />
      <Traced {...seen} letterings={letterings} />
    </svg>
  );
}
