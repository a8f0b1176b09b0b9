/** The WebGL canvas, and what the pointer does on it. */

import { computed, signal } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import { delay } from "../../basics/waiting.ts";
import { view } from "../../selection/selection.ts";
import { cellWidth, READABLE } from "./drawing/cells.ts";
import { choose, pointAt } from "./choose.ts";
import { onKey } from "./keys.ts";
import { loseWebgl, webglFailed } from "../../selection/scene.ts";
import { moving } from "./motion.ts";
import { orbit } from "./orbit.ts";
import { LIMITS, type Point } from "./plan/camera.ts";
import { Painter } from "./render/painter.ts";
import { watchSize } from "./size.ts";
import { camera, drawing, hit, hitAt, palette, viewport } from "./state.ts";
import { current, GRACE_MS } from "./subject.ts";

/** A press that moves further than this, in pixels, is a drag and selects nothing. */
const CLICK_SLACK = 4;

const pointOf = (event: MouseEvent): Point => ({ x: event.offsetX, y: event.offsetY });

/** Pixels for each point, while a picture is being taken. */
const density = signal<number | null>(null);

/** A canvas keeps its picture only until the frame ends, so read it as soon as this resolves. */
export async function freshlyPainted(ratio: number): Promise<void> {
  density.value = ratio;
  await new Promise(requestAnimationFrame);
  density.value = null;
}

/** A picture is at rest once it has stood this long, or that long if another is on its way. */
const REST_MS = { current: 120, behind: 1000 };
const rough = signal(false);

/** Paints at most once a frame, and only after something has changed. Returns what undoes it. */
function start(canvas: HTMLCanvasElement, painter: Painter): () => void {
  let [frame, size] = [0, viewport.peek()];
  let patience: ReturnType<typeof setTimeout> | undefined;
  let resting = new AbortController();
  const picture = computed(() => ({
    what: drawing.value,
    colours: palette.value,
    from: camera.value,
    ratio: density.value ?? Math.min(devicePixelRatio, 2),
  }));
  function paint() {
    // A glide moves in every frame. Asking now puts the next painting after its next move.
    frame = moving.value ? requestAnimationFrame(paint) : 0;
    const { what, colours, from, ratio } = picture.value;
    if (what && from) painter.paint(what, colours, from, ratio);
    if (density.value) painter.smooth();
    resting.abort();
    resting = new AbortController();
    rough.value = painter.rough;
    if (painter.rough) smoothAtRest(resting.signal);
  }
  async function smoothAtRest(abort: AbortSignal) {
    try {
      await delay(REST_MS.current, abort);
      if (!current.value) await delay(REST_MS.behind, abort);
      await painter.smooth(abort);
      rough.value = painter.rough;
    } catch (error) {
      if (!abort.aborted) throw error;
    }
  }
  const paintSoon = () => frame ||= requestAnimationFrame(paint);
  function changed() {
    const resized = size !== viewport.peek();
    size = viewport.peek();
    clearTimeout(patience);
    // A new prompt often moves the stage's edge just before its own drawing arrives.
    if (resized && !current.peek()) patience = setTimeout(paintSoon, GRACE_MS);
    else paintSoon();
  }
  canvas.addEventListener("webglcontextlost", loseWebgl);
  const stops = [
    orbit(canvas, camera),
    watchSize(canvas, viewport),
    picture.subscribe(changed),
  ];
  return () => {
    stops.forEach((stop) => stop());
    cancelAnimationFrame(frame);
    clearTimeout(patience);
    resting.abort();
    canvas.removeEventListener("webglcontextlost", loseWebgl);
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

  useEffect(() => {
    let painter;
    try {
      painter = new Painter(canvas.current!);
    } catch {
      webglFailed.value = true;
      return;
    }
    return start(canvas.current!, painter);
  }, []);

  function select(event: MouseEvent) {
    const { x, y } = pointOf(event);
    if (Math.hypot(x - pressed.current.x, y - pressed.current.y) > CLICK_SLACK) return;
    // A click has whole coordinates, which could name the cell next to the one that was hovered.
    choose(hitAt(pressed.current)?.choice ?? {}, event);
  }

  function hover(event: PointerEvent) {
    const at = event.buttons ? null : pointOf(event);
    pointAt(at, at && hitAt(at));
  }

  return (
    <canvas
      ref={canvas}
      class={hit.value?.choice ? "stage-canvas choosing" : "stage-canvas"}
      data-rough={rough.value}
      role="application"
      tabIndex={0}
      aria-label={"The block in 3D. Arrow keys turn it, and with Shift move it. Plus and minus zoom, " +
        "0 resets, and Page Up and Page Down select parts."}
      onKeyDown={onKey}
      onPointerDown={(event) => pressed.current = pointOf(event)}
      onPointerMove={hover}
      onPointerLeave={() => pointAt(null, null)}
      onClick={select}
      onDblClick={zoomToValues}
    />
  );
}
