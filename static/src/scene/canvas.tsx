/** The WebGL canvas, and what the pointer does on it. */

import { effect, useSignal } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import { view } from "../state/selection.ts";
import { cellWidth, READABLE } from "./drawing/cells.ts";
import { orbit } from "./orbit.ts";
import { LIMITS, type Point } from "./plan/camera.ts";
import { Painter } from "./render/painter.ts";
import { camera, choose, drawing, hitAt, hovered, palette, pointer, viewport } from "./state.ts";

/** A press that moves further than this, in pixels, is a drag and selects nothing. */
const CLICK_SLACK = 4;

const pointOf = (event: MouseEvent): Point => ({ x: event.offsetX, y: event.offsetY });

/** Paints at most once a frame, and only after something has changed. Returns what undoes it. */
function start(canvas: HTMLCanvasElement, painter: Painter): () => void {
  let frame = 0;
  function repaint() {
    const [what, colours, from] = [drawing.value, palette.value, camera.value];
    cancelAnimationFrame(frame);
    if (what && from) frame = requestAnimationFrame(() => painter.paint(what, colours, from));
  }
  const observer = new ResizeObserver(([{ contentRect: { width, height } }]) => {
    viewport.value = width && height ? { width, height } : null;
  });
  observer.observe(canvas);
  canvas.addEventListener("webglcontextrestored", repaint);
  const stops = [
    orbit(canvas, camera),
    effect(repaint),
  ];
  return () => {
    stops.forEach((stop) => stop());
    cancelAnimationFrame(frame);
    observer.disconnect();
    painter.dispose();
  };
}

function zoomToValues(event: MouseEvent): void {
  const hit = hitAt(pointOf(event));
  if (!hit?.patch) return;
  const { right, up } = camera.value!;
  const needed = view.value.zoom * READABLE * 1.25 / cellWidth(hit.patch, camera.value!);
  const zoom = Math.min(Math.max(needed, view.value.zoom, 2), LIMITS.zoom[1]);
  view.value = { ...view.value, zoom, x: hit.at.dot(right), y: hit.at.dot(up) };
}

export function Canvas() {
  const canvas = useRef<HTMLCanvasElement>(null);
  const pressed = useRef<Point>({ x: 0, y: 0 });
  const unavailable = useSignal(false);

  useEffect(() => {
    let painter;
    try {
      painter = new Painter(canvas.current!);
    } catch {
      unavailable.value = true;
      return;
    }
    return start(canvas.current!, painter);
  }, []);

  function select(event: MouseEvent) {
    const { x, y } = pointOf(event);
    if (Math.hypot(x - pressed.current.x, y - pressed.current.y) > CLICK_SLACK) return;
    choose(hitAt({ x, y })?.choice ?? {});
  }

  if (unavailable.value) {
    return (
      <p class="stage-message" role="alert">
        <strong>The 3D drawing needs WebGL, which this browser does not offer.</strong>
        Switch on graphics acceleration in its settings, or try another browser. The panels around
        it still work.
      </p>
    );
  }
  return (
    <canvas
      ref={canvas}
      class={hovered.value?.choice ? "stage-canvas choosing" : "stage-canvas"}
      role="img"
      aria-label="The block's parts in 3D. Drag to turn it, and scroll to zoom."
      onPointerDown={(event) => pressed.current = pointOf(event)}
      onPointerMove={(event) => pointer.value = event.buttons ? null : pointOf(event)}
      onPointerLeave={() => pointer.value = null}
      onClick={select}
      onDblClick={zoomToValues}
    />
  );
}
