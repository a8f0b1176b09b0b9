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
import type { Drawing, Paint, Rod } from "../drawing/shapes.ts";
import type { Palette } from "./palette.ts";
import { Vertices } from "./vertices.ts";

const UP = new Vector3(0, 1, 0);
// Making a geometry costs far more than moving its vertices, so each shape is made once.
const BALL = new SphereGeometry(1, 12, 7);
const [THIN, THICK] = [6, 16].map((sides) =>
  new CylinderGeometry(1, 1, 1, sides).translate(0, 0.5, 0)
);

/** Moves a vertex and turns its normal, in place. */
type Move = (vertex: Vector3, normal: Vector3) => void;

function shapeOf({ points, radius, endRadius = radius }: Rod): [BufferGeometry, Move] {
  const thick = radius > 4;
  if (points.length === 3) {
    return [
      new TubeGeometry(new QuadraticBezierCurve3(...points), 8, radius, thick ? 16 : 6),
      () => {},
    ];
  }
  const axis = points[1].clone().sub(points[0]);
  const length = axis.length();
  const turn = new Quaternion().setFromUnitVectors(UP, axis.normalize());
  return [thick ? THICK : THIN, (vertex, normal) => {
    const girth = vertex.y > 0.5 ? endRadius : radius;
    vertex.set(vertex.x * girth, vertex.y * length, vertex.z * girth);
    vertex.applyQuaternion(turn).add(points[0]);
    normal.applyQuaternion(turn);
  }];
}

export function roundGeometry({ rods, balls }: Drawing, palette: Palette): BufferGeometry {
  const [vertices, normals] = [new Vertices(), [] as number[]];
  const [vertex, normal] = [new Vector3(), new Vector3()];
  function add({ attributes, index }: BufferGeometry, move: Move, paint: Paint) {
    const colour = palette(paint);
    vertices.join(vertices.count, index!.array);
    for (let at = 0; at < attributes.position.count; at++) {
      move(
        vertex.fromBufferAttribute(attributes.position, at),
        normal.fromBufferAttribute(attributes.normal, at),
      );
      vertices.add(vertex, colour);
      normals.push(normal.x, normal.y, normal.z);
    }
  }
  for (const rod of rods) add(...shapeOf(rod), rod.paint);
  for (const { centre, radius, paint } of balls) {
    add(BALL, (vertex) => vertex.multiplyScalar(radius).add(centre), paint);
  }
  return vertices.geometry().setAttribute("normal", new Float32BufferAttribute(normals, 3));
}
