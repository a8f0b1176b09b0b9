/** Play moves through the steps no faster than an eye can follow, nor than they are trained. */

import { effect, signal } from "@preact/signals";
import { delay, until } from "../../basics/waiting.ts";
import { step } from "../../selection/learn/link.ts";
import { glimpser } from "./sights.ts";
import * as run from "./training.ts";

const WHOLE_MS = 8000;

export const playing = signal(false);

async function advance(abort: AbortSignal): Promise<void> {
  const [stride, perStep] = [run.stride.value, WHOLE_MS / run.length.value];
  const frameAt = (step: number) => Math.floor(step / stride) * stride;
  let origin = performance.now() - step.value * perStep;
  while (step.value < run.lastStep.value) {
    // A slow screen drops frames, and slow training holds the clock back.
    const due = Math.min((performance.now() - origin) / perStep, run.trained.value);
    const next = () =>
      Math.min(Math.max(frameAt(step.value) + stride, frameAt(due)), run.lastStep.value);
    if (run.trained.value < next()) {
      await until(() => run.trained.value >= next() || !!run.refusal.value, abort);
      origin = Math.max(origin, performance.now() - next() * perStep);
    }
    if (run.refusal.value) return;
    // Fetched first, so that the threads and the handle move together. The drawing tells of a refusal.
    await glimpser(abort)?.(next()).catch(() => {});
    await delay(origin + next() * perStep - performance.now(), abort);
    run.goTo(next());
  }
}

export function play(): void {
  if (!run.curve.value) return;
  if (step.value >= run.lastStep.value) run.goTo(0);
  run.begun.value = run.runKey.value;
  playing.value = true;
}

export const pause = () => void (playing.value = false);

export function scrubTo(to: number): void {
  pause();
  run.goTo(Math.min(to, run.lastStep.value));
}

/** Returns what undoes it. Another run pauses it, and so does Back. */
export function playWhenAsked(): () => void {
  const stops = [
    run.runKey.subscribe(pause),
    effect(() => {
      if (!playing.value) return;
      const controller = new AbortController();
      const { signal } = controller;
      Promise.resolve(signal).then(advance).then(pause, (error) => {
        if (!signal.aborted) throw error;
      });
      return () => controller.abort();
    }),
  ];
  addEventListener("popstate", pause);
  return () => {
    removeEventListener("popstate", pause);
    stops.forEach((stop) => stop());
    pause();
  };
}
