/** What the stage shows while it glides to the selected view, opening and design. */

import { batch, computed, effect, type Signal, signal } from "@preact/signals";
import { MathUtils } from "three";
import * as selection from "../../selection/selection.ts";
import type { Subject } from "./drawing/subject.ts";
import type { Layer } from "../../model/layers.ts";
import { subject } from "./subject.ts";

const { lerp } = MathUtils;
const GLIDE_MS = 650;

const running = signal<ReadonlyMap<Signal, number>>(new Map());
export const moving = computed(() => running.value.size > 0);

function stop(held: Signal): void {
  const rest = new Map(running.peek());
  cancelAnimationFrame(rest.get(held) ?? 0);
  if (rest.delete(held)) running.value = rest;
}

/** Takes `held` from `at(0)` to `end`, in place of any glide that it was on. */
function glide<T>(held: Signal<T>, end: T, at: (share: number) => T, atOnce = false): void {
  const instant = atOnce || matchMedia("(prefers-reduced-motion: reduce)").matches;
  const start = performance.now();
  function step(share: number) {
    batch(() => {
      stop(held);
      held.value = share < 1 ? at(MathUtils.smoothstep(share, 0, 1)) : end;
      if (share >= 1) return;
      const frame = requestAnimationFrame(() => step((performance.now() - start) / GLIDE_MS));
      running.value = new Map(running.peek()).set(held, frame);
    });
  }
  step(instant ? 1 : 0);
}

export const view = signal(selection.view.peek());
export const explode = signal(selection.explode.peek());
/** The design that is being left, and how far the change has come. */
export const morph = signal<{ from: Layer[]; share: number } | null>(null);

/** The user's own hand moves the view, so it follows without a glide. */
export function steer(to: selection.View): void {
  batch(() => view.value = selection.view.value = to);
}

function between(from: selection.View, to: selection.View, share: number): selection.View {
  const zoom = from.zoom * (to.zoom / from.zoom) ** share;
  // Panning in step with the width in view keeps the place that is zoomed to on the screen.
  const panned = Math.abs(to.zoom - from.zoom) < 1e-3
    ? share
    : MathUtils.inverseLerp(1 / from.zoom, 1 / to.zoom, 1 / zoom);
  return {
    turn: lerp(from.turn, to.turn, share),
    tilt: lerp(from.tilt, to.tilt, share),
    zoom,
    x: lerp(from.x, to.x, panned),
    y: lerp(from.y, to.y, panned),
  };
}

const designOf = ({ model, stack, sublayer }: Subject) => `${model.id} ${stack} ${sublayer}`;

/** Returns the function that undoes it. */
export function followSelection(): () => void {
  view.value = selection.view.peek();
  explode.value = selection.explode.peek();
  let before = subject.peek();
  const stops = [
    effect(() => {
      const [from, to] = [view.peek(), selection.view.value];
      glide(view, to, (share) => between(from, to, share), from === to);
    }),
    effect(() => {
      const [from, to] = [explode.peek(), selection.explode.value];
      const sliding = document.activeElement?.matches("input[type=range]");
      glide(explode, to, (share) => lerp(from, to, share), from === to || sliding);
    }),
    effect(() => {
      const [from, to] = [before, subject.value];
      before = to;
      if (!from || !to || designOf(from) === designOf(to)) return;
      glide(morph, null, (share) => ({ from: from.layers, share }));
    }),
  ];
  return () => stops.forEach((undo) => undo());
}
