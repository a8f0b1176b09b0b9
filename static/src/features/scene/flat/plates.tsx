/** The flat view's plates, with their cells. */

import { diverging, isLight, toHex } from "../../../basics/colour.ts";
import { formatCount } from "../../../basics/numbers.ts";
import {
  allCells,
  cellCovering,
  DIMMED,
  isBlank,
  isWhole,
  PRINTED,
  printFor,
  shownGrid,
  valueAt,
} from "../drawing/cells.ts";
import { sampleOf, valueHit } from "../drawing/pick.ts";
import { isOff, patchesOn, plateLive, unitsOff } from "../drawing/plates.ts";
import { onSheet, type Patch, point } from "../drawing/shapes.ts";
import { columnOf, type Recording } from "../drawing/subject.ts";
import { loneToken, opens, type Panel, rowSize } from "../../../model/layers.ts";
import { Plate } from "../../../widgets/diagram/plate.tsx";
import { choose } from "../choose.ts";
import { options } from "../state.ts";
import { Cross, ink, live, showTip, Words } from "./marks.tsx";
import { type Frame, GAP, letterRoom, type Row } from "./sheet.ts";

/** Colours on each side of zero. Cells of one colour share a path, which keeps the file small. */
const SHADES = 16;

/** Each panel's plate, and the patches on it: seen from above, so that z runs down the page. */
export function platesOf(row: Row, recording: Recording | null) {
  const { layer } = row.caption;
  const pitch = (row.width + GAP) / layer.slots;
  return layer.panels.map((panel, slot) => {
    const height = row.height * (0.5 + panel.breadth / 2);
    const y = row.y + (row.height - height) / 2;
    const frame = { x: row.x + slot * pitch, y, width: pitch - GAP, height };
    const margin = letterRoom(panel);
    const field = {
      x: frame.x + margin,
      y: y + 1.5,
      width: frame.width - margin,
      height: height - 3,
    };
    const sheet = {
      origin: point(field.x, 0, field.y),
      across: point(field.width, 0),
      down: point(0, 0, field.height),
    };
    const patches = recording
      ? patchesOn(sheet, field.height, layer, panel, recording, PRINTED.flat)
      : [];
    return { panel, frame, field, patches };
  });
}

export function Cells({ patches }: { patches: Patch[] }) {
  const paths = new Map<number, string>();
  for (const patch of patches) {
    const shown = shownGrid(patch, 1);
    const [wide, tall] = [patch.across.x / shown.columns, patch.down.z / shown.rows];
    for (const { index, along, deep } of allCells(patch, shown)) {
      if (isBlank(patch, index)) continue;
      const share = (valueAt(patch, index) - patch.centre) / patch.range;
      const shade = Number.isFinite(share)
        ? Math.round(Math.max(-1, Math.min(share, 1)) * SHADES)
        : NaN;
      // What would stand up as a pin is drawn larger.
      const size = patch.pins?.activeOnly ? share : Math.abs(share);
      const strong = patch.pins && size * patch.range >= patch.pins.least;
      const [w, h] = [wide, tall]
        .map((side) => (strong ? side + 1 : side - Math.min(1, side * 0.2)).toFixed(1));
      const { x, z } = onSheet(patch, along, deep);
      const cell = `M${(x - +w / 2).toFixed(1)} ${(z - +h / 2).toFixed(1)}h${w}v${h}h-${w}z`;
      paths.set(shade, (paths.get(shade) ?? "") + cell);
    }
  }
  return (
    <g class="flat-cells" opacity={patches[0]?.dim ? 1 - DIMMED : undefined}>
      {[...paths].sort(([a], [b]) => Math.abs(a) - Math.abs(b)).map(([shade, d]) => (
        <path key={shade} d={d} fill={toHex(diverging(shade, SHADES))} />
      ))}
    </g>
  );
}

/** Each value, in its cell. */
function Numbers({ patches }: { patches: Patch[] }) {
  const numbers = patches.flatMap((patch) => {
    const { across, down, grid, values, centre, range, position, dim } = patch;
    const { size, print } = printFor(patch, across.x / grid.columns, down.z / grid.rows);
    return allCells(patch, grid).map(({ index, along, deep }) => {
      const { x, z } = onSheet(patch, along, deep);
      const light = isLight(diverging(values[index] - centre, range));
      const paint = dim || isBlank(patch, index) ? "text-2" : light ? "shade" : "glint";
      return (
        <Words
          key={`${position} ${index}`}
          kind="value"
          x={x}
          y={z}
          anchor="middle"
          size={size}
          paint={paint}
        >
          {print(values[index])}
        </Words>
      );
    });
  });
  return <g>{numbers}</g>;
}

/** In whole pixels, as a click has them, so that a hover names the same cell. */
export function cellHit(event: MouseEvent, patches: Patch[]) {
  const { x, y } = new DOMPoint(Math.floor(event.clientX), Math.floor(event.clientY))
    .matrixTransform((event.currentTarget as SVGGElement).getScreenCTM()!.inverse());
  for (const patch of patches) {
    const shown = shownGrid(patch, 1);
    const along = (x - patch.origin.x) / patch.across.x;
    const deep = (y - patch.origin.z) / patch.down.z;
    const cell = cellCovering(patch, shown, along, deep);
    if (cell) {
      return valueHit(patch, cell.index, patch.origin, [!isWhole(patch, shown) && sampleOf(patch)]);
    }
  }
}

function Followed({ field, recording }: { field: Frame; recording: Recording }) {
  const { from, to } = columnOf(recording, recording.position)!;
  const frame = { ...field, x: field.x + from * field.width, width: (to - from) * field.width };
  return <rect {...frame} fill="none" stroke={ink("selection")} stroke-width="1.3" />;
}

/** What a blueprint's plate says in place of values. */
const sizeOf = ({ part }: Panel) =>
  part.shape.length > 2 ? `${part.shape[1]} × ${part.shape[2]}` : formatCount(rowSize(part));

export function Plates({ row, recording }: { row: Row; recording: Recording | null }) {
  const { layer } = row.caption;
  const off = isOff(layer, recording);
  const plates = platesOf(row, recording).map(({ panel, frame, field, patches }) => {
    const { part, letter } = panel;
    const name = part.short;
    const whole = plateLive(layer, panel);
    const [chosen, y] = [name === options.value.part && !opens(layer), frame.y + frame.height / 2];
    return (
      <g
        key={name}
        class="flat-plate"
        data-part={name}
        {...live(whole)}
        onPointerMove={(event) => showTip(event, cellHit(event, patches) ?? whole)}
        onClick={(event) => choose((cellHit(event, patches) ?? whole).choice!, event)}
      >
        <Plate frame={frame} edge={chosen ? "selection" : undefined} dashed={off}>
          {(!off || patches[0]?.own) && <Cells patches={patches} />}
          {layer.printed && !off && <Numbers patches={patches} />}
        </Plate>
        {patches.flatMap((patch) => unitsOff(patch, recording!)).map(({ x, z }, key) => (
          <Cross key={key} x={x} y={z} />
        ))}
        {letter && (
          <Words x={(frame.x + field.x) / 2} y={y} anchor="middle" paint="text" strong>
            {letter}
          </Words>
        )}
        {!recording && layer.kind !== "norm" && (
          <Words x={field.x + field.width / 2} y={y} anchor="middle">{sizeOf(panel)}</Words>
        )}
        {recording && !layer.aside && loneToken(layer, panel, recording.position) === null && (
          <Followed field={field} recording={recording} />
        )}
      </g>
    );
  });
  return <g>{plates}</g>;
}
