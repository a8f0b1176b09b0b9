/** Turning, panning and zooming with the pointer. The result is kept in `view`. */

import { effect, type ReadonlySignal } from "@preact/signals";
import { MathUtils, OrthographicCamera } from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { steer } from "./motion.ts";
import { axesOf, type Camera, LIMITS } from "./plan/camera.ts";
import { aim } from "./render/painter.ts";

const { degToRad, radToDeg } = MathUtils;

/** Returns the function that undoes it. */
export function orbit(element: HTMLElement, camera: ReadonlySignal<Camera | null>): () => void {
  const eye = new OrthographicCamera();
  const controls = Object.assign(new OrbitControls(eye, element), {
    zoomToCursor: true,
    zoomSpeed: 4,
    rotateSpeed: 0.45,
    minZoom: LIMITS.zoom[0],
    maxZoom: LIMITS.zoom[1],
    minAzimuthAngle: degToRad(-LIMITS.turn[1]),
    maxAzimuthAngle: degToRad(-LIMITS.turn[0]),
    minPolarAngle: degToRad(90 - LIMITS.tilt[1]),
    maxPolarAngle: degToRad(90 - LIMITS.tilt[0]),
  });

  controls.addEventListener("change", () => {
    const turn = -radToDeg(controls.getAzimuthalAngle());
    const tilt = 90 - radToDeg(controls.getPolarAngle());
    const { right, up } = axesOf({ turn, tilt });
    const [x, y] = [right, up].map((axis) => controls.target.dot(axis));
    steer({ turn, tilt, zoom: eye.zoom, x, y });
  });

  const stop = effect(() => {
    if (!camera.value) return;
    // Sliding along the line of sight changes no pixel, and puts the pivot among the plates.
    const { target, toward } = camera.value;
    controls.target.copy(target).addScaledVector(toward, -target.z / toward.z);
    aim(eye, { ...camera.value, target: controls.target });
  });

  return () => {
    stop();
    controls.dispose();
  };
}
