/** Bevelled, outlined boxes, shaded by which way each face looks. */

import type { Box3, Vector3 } from "three";
import { mix } from "../../../basics/scales.ts";
import { type Finish, type Paint, point, type Solid, type Stroke } from "../drawing/shapes.ts";
import type { Palette } from "./palette.ts";
import type { Vertices } from "./vertices.ts";

type Faces = Record<"top" | "front" | "side" | "bevel" | "edge", Paint>;

/** What is mixed into a colour for the top, the front, the side and the bevel. */
const SHADES = [["glint", 0.3], ["shade", 0], ["shade", 0.3], ["glint", 0.55]] as const;

function shaded(ink: string): Faces {
  const [top, front, side, bevel] = SHADES.map(([other, share]): Paint => [ink, other, share]);
  return { top, front, side, bevel, edge: [ink, "shade", 0.4] };
}

const flat = (paint: Paint, edge: Paint): Faces => (
  { top: paint, front: paint, side: paint, bevel: paint, edge }
);

const FINISHES: Record<Finish, Faces> = {
  plate: {
    top: "plate-top",
    front: "plate-front",
    side: "plate-side",
    bevel: "plate-bevel",
    edge: "plate-edge",
  },
  ghost: flat(["stage", "plate-top", 0.22], ["stage", "text-3", 0.42]),
  line: { ...flat(["stage", "plate-top", 0.1], "text-3"), top: ["stage", "plate-top", 0.22] },
  brass: shaded("brass"),
  bar: shaded("bar"),
  lead: shaded("lead"),
};

const STEPS = 3;
/** Round the four corners, anticlockwise from above, starting at the front. */
const BEARINGS = [0, 1, 2, 3].flatMap((corner) =>
  Array.from({ length: STEPS + 1 }, (_, step) => ({
    corner,
    angle: (corner + step / STEPS) * Math.PI / 2,
  }))
);

function ring({ min, max }: Box3, radius: number, inset: number, y: number): Vector3[] {
  return BEARINGS.map(({ corner, angle }) =>
    point(
      (corner < 2 ? max.x - radius : min.x + radius) + Math.sin(angle) * (radius - inset),
      y,
      (corner % 3 ? min.z + radius : max.z - radius) + Math.cos(angle) * (radius - inset),
    )
  );
}

const SHADOW = { drop: 7, blur: 7 };

/** A soft patch under a solid. Its vertices' red is their opacity. */
export function addShadow(shadows: Vertices, { box }: Solid): void {
  const radius = Math.min(SHADOW.blur, box.max.z);
  const [inner, outer] = [radius, -SHADOW.blur]
    .map((inset) => ring(box, radius, inset, box.min.y - SHADOW.drop));
  shadows.polygon(inner, [255, 0, 0]);
  inner.forEach((_, here) => {
    const next = (here + 1) % inner.length;
    const corners = [outer[here], outer[next], inner[next], inner[here]];
    shadows.polygon(corners, (at) => [at < 2 ? 0 : 255, 0, 0]);
  });
}

/** Adds a solid's faces, and returns its outlines. */
export function addSolid(faces: Vertices, solid: Solid, palette: Palette): Stroke[] {
  const { box, finish, selected } = solid;
  const paints = FINISHES[finish];
  const [top, front, side, bevel] = solid.paint
    ? SHADES.map(([ink, share]) => mix(palette(solid.paint!), palette(ink), share))
    : [paints.top, paints.front, paints.side, paints.bevel].map(palette);
  const radius = Math.min(solid.radius, (box.max.z - box.min.z) / 2, (box.max.x - box.min.x) / 2);
  const lineWork = finish === "ghost" || finish === "line";
  const chamfer = lineWork ? 0 : Math.min(1.1, (box.max.y - box.min.y) / 3, radius);
  const foot = ring(box, radius, 0, box.min.y);
  const shoulder = ring(box, radius, 0, box.max.y - chamfer);
  const crown = ring(box, radius, chamfer, box.max.y);

  faces.polygon(crown, top);
  const walls = BEARINGS.map(({ angle }) => mix(side, front, Math.cos(angle) ** 2));
  BEARINGS.forEach((_, here) => {
    const next = (here + 1) % BEARINGS.length;
    const shades = [here, next].map((end) => mix(walls[end], side, 0.3))
      .concat([next, here].map((end) => mix(walls[end], top, 0.22)));
    faces.polygon([foot[here], foot[next], shoulder[next], shoulder[here]], (at) => shades[at]);
    if (chamfer) faces.polygon([shoulder[here], shoulder[next], crown[next], crown[here]], bevel);
  });

  const hairline = (points: Vector3[]) => ({ points, width: 0, paint: paints.edge });
  const closed = (points: Vector3[]) => [...points, points[0]];
  const halo = ring(box, radius, 0, box.max.y + 0.4);
  const uprights = [1, 6, 9, 14].map((at) => [foot[at], shoulder[at]]);
  return [
    ...[closed(foot), closed(crown), ...uprights].map(hairline),
    ...(selected ? [{ points: closed(halo), width: 1.4, paint: "selection" }] : []),
  ];
}
