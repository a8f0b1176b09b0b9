/** The turned parts: pipes, rods and the heads of posts. */

import {
  type BufferGeometry,
  CylinderGeometry,
  Float32BufferAttribute,
  QuadraticBezierCurve3,
  Quaternion,
  SphereGeometry,
  TubeGeometry,
  Vector3,
} from "three";
import { mergeGeometries } from "three/addons/utils/BufferGeometryUtils.js";
import type { Drawing, Paint, Rod } from "../drawing/shapes.ts";
import type { Palette } from "./palette.ts";

function rodGeometry({ points, radius, endRadius = radius }: Rod): BufferGeometry {
  const sides = radius > 4 ? 16 : 6;
  if (points.length === 3) {
    return new TubeGeometry(new QuadraticBezierCurve3(...points), 8, radius, sides);
  }
  const axis = points[1].clone().sub(points[0]);
  const length = axis.length();
  return new CylinderGeometry(endRadius, radius, length, sides)
    .translate(0, length / 2, 0)
    .applyQuaternion(new Quaternion().setFromUnitVectors(new Vector3(0, 1, 0), axis.normalize()))
    .translate(points[0].x, points[0].y, points[0].z);
}

export function roundGeometry({ rods, balls }: Drawing, palette: Palette): BufferGeometry {
  function painted(geometry: BufferGeometry, paint: Paint) {
    const colour = palette(paint);
    const length = geometry.attributes.position.count * 3;
    const levels = Float32Array.from({ length }, (_, at) => colour[at % 3] / 255);
    return geometry.setAttribute("color", new Float32BufferAttribute(levels, 3));
  }
  return mergeGeometries([
    ...rods.map((rod) => painted(rodGeometry(rod), rod.paint)),
    ...balls.map(({ centre: { x, y, z }, radius, paint }) =>
      painted(new SphereGeometry(radius, 12, 7).translate(x, y, z), paint)
    ),
  ]);
}
