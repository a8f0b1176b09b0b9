/** The flat view's shelf of experts: the 3D one's shapes, seen from the front. */

import { Box3, type Vector3 } from "three";
import { type Label, type Patch, point, type Solid } from "../drawing/shapes.ts";
import { routedToken } from "../drawing/routing.ts";
import { drawStand, JOIN, spanFor } from "../drawing/shelf.ts";
import type { Subject } from "../drawing/subject.ts";
import { choose } from "../choose.ts";
import { options } from "../state.ts";
import { looks } from "../subject.ts";
import { Cross, ink, live, pressable, showTip, Words } from "./marks.tsx";
import { cellHit, Cells } from "./plates.tsx";
import type { Row } from "./sheet.ts";

const IDLE = 14;

/** Its y is the page's, negated. */
function drawingOf(row: Row, subject: Subject, hovered?: number) {
  const { x, y, width, height, caption: { layer } } = row;
  const { recording } = subject;
  const token = recording ? routedToken(recording, hovered) : 0;
  const span = spanFor(recording, token);
  const [hub, floor] = [x + width * (span.from + span.to) / 2, y + height * 0.68];
  const box = new Box3(point(x, -floor), point(x + width, IDLE - floor));
  const [from, to] = [point(hub, -y - height), point(hub, -y - JOIN + 4)];
  return drawStand({ layer, box, rise: height * 0.16, from, to }, subject, token, options.value);
}

/** As the flat view's plates have theirs: with z down the page. */
const laidFlat = (patch: Patch): Patch => (
  { ...patch, origin: point(patch.origin.x, 0, -patch.origin.y), down: point(0, 0, -patch.down.y) }
);

export const shelfPatches = (row: Row, subject: Subject) =>
  drawingOf(row, subject).patches.map(laidFlat);

const pathOf = (points: Vector3[]) =>
  `M${points.map(({ x, y }) => `${x.toFixed(1)} ${(-y).toFixed(1)}`).join("L")}`;

const FILLS: Record<string, string> = { brass: "brass", plate: "tile" };

function Expert({ solid, patches }: { solid: Solid; patches: Patch[] }) {
  const { box: { min, max }, finish, paint, selected, choice, tip } = solid;
  const fill = paint ?? FILLS[finish];
  const own = patches.filter((patch) => patch.choice!.expert === choice!.expert);
  return (
    <g
      class="flat-expert"
      data-expert={choice?.expert}
      data-working={!!fill}
      {...fill && { ...pressable(choice!), "aria-label": tip!.title }}
      {...live(solid)}
      onPointerMove={(event) => showTip(event, cellHit(event, own) ?? { choice, tip })}
      onClick={(event) => choose((cellHit(event, own) ?? solid).choice ?? {}, event)}
    >
      <rect
        x={min.x}
        y={-max.y}
        width={max.x - min.x}
        height={max.y - min.y}
        rx="1.5"
        fill={ink(fill ?? "tray")}
        stroke={ink(selected ? "text" : fill ?? ["stage", "plate-edge", 0.7])}
        stroke-width={selected ? 1.5 : 0.8}
      />
      {own.map(({ origin: { x, z }, across, down }, key) => (
        <rect key={key} x={x} y={z} width={across.x} height={down.z} fill={ink("tray")} />
      ))}
      {own.length > 0 && <Cells patches={own} />}
    </g>
  );
}

const PAINTS = { "on-brass": "shade", chosen: "selection", strong: "text", haloed: "text-2" };

function Said({ label: { at, text, style, size } }: { label: Label }) {
  const paint = Object.entries(PAINTS).find(([name]) => style.includes(name))?.[1];
  const kind = style.split(" ")[0];
  return (
    <Words x={at.x} y={-at.y} anchor="middle" strong={!!paint} {...{ size, paint, kind }}>
      {text}
    </Words>
  );
}

export function Shelf({ row, subject }: { row: Row; subject: Subject }) {
  const { solids, strokes, patches, labels, marks, balls } = drawingOf(
    row,
    subject,
    looks.value?.position,
  );
  const flat = patches.map(laidFlat);
  return (
    <g class="flat-shelf">
      {strokes.map(({ points, width, paint, broken, choice, tip }, key) => (
        <path
          key={key}
          class="flat-route"
          d={pathOf(points)}
          fill="none"
          stroke={ink(paint)}
          stroke-width={width.toFixed(2)}
          stroke-dasharray={broken ? "5 4" : undefined}
          {...tip && live({ choice, tip })}
        />
      ))}
      {solids.map((solid, key) => <Expert key={key} solid={solid} patches={flat} />)}
      {labels.map((label, key) => <Said key={key} label={label} />)}
      {balls.map(({ centre: { x, y }, radius, paint }, key) => (
        <circle key={key} cx={x} cy={-y} r={radius} fill={ink(paint)} />
      ))}
      {marks.map(({ at: { x, y }, sign }, key) =>
        sign === "cut"
          ? <Cross key={key} x={x} y={-y} />
          : (
            <g key={key} stroke={ink("text")} stroke-width="1.5">
              <circle cx={x} cy={-y} r={JOIN} fill={ink("panel")} stroke={ink("text-2")} />
              <path d={`M${x - 4} ${-y}h8m-4-4v8`} />
            </g>
          )
      )}
    </g>
  );
}
