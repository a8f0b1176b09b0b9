/** What each phase does to the stage. */

import { batch } from "@preact/signals";
import { useEffect } from "preact/hooks";
import type { ModelDescription } from "../../../api/types.ts";
import { delay, until } from "../../../basics/waiting.ts";
import { ownerOf } from "../../../model/cells.ts";
import { showPart } from "../../../selection/actions.ts";
import { amendAddress } from "../../../selection/history.ts";
import { PHASES, slowly } from "../../../selection/learn/link.ts";
import { flow, plates } from "../../../selection/scene.ts";
import { block } from "../../../selection/selection.ts";
import { lagging, shown, shownPosition, stale } from "../../../selection/shown.ts";
import { against, toward } from "../../../selection/trace/state.ts";
import { isStaged, strays, unattended, working } from "./state.ts";
import { type Stop, stopsOf } from "./stops.ts";

export type Phase = typeof PHASES[number];

const STOP_MS = 380;
/** Time to read, before it goes on by itself. */
const REST_MS = { forward: 600, loss: 5000, backward: 1200 };

const stage = (change: () => void) => amendAddress(() => batch(change));

function standAt({ block: open, layer: { panels, parts } }: Stop): void {
  block.value = open;
  showPart((panels[0]?.part ?? parts[0]).name);
}

async function pass(stops: Stop[], upward: boolean, abort: AbortSignal): Promise<void> {
  for (const stop of upward ? stops : stops.toReversed()) {
    stage(() => {
      standAt(stop);
      flow.value = { upward, front: stop.layer.parts.at(upward ? -1 : 0)!.name };
    });
    await until(() => !lagging.value && !stale.value, abort);
    await delay(STOP_MS, abort);
  }
}

/** Under reduced motion, a phase is shown as it ends, and waits for Next. */
async function direct(phase: Phase, model: ModelDescription, abort: AbortSignal) {
  const still = matchMedia("(prefers-reduced-motion: reduce)").matches;
  const [stops, upward] = [stopsOf(model), phase === "forward" || phase === "loss"];
  abort.addEventListener("abort", () => (flow.value = null));
  stage(() => {
    plates.value = upward ? "value" : "gradient";
    if (phase !== "update") standAt(stops.at(upward ? -1 : 0)!);
  });
  if (still || phase === "update") return;
  if (phase !== "loss") await pass(stops, upward, abort);
  flow.value = null;
  await delay(REST_MS[phase], abort);
  if (unattended.value) stage(() => (slowly.value = PHASES[PHASES.indexOf(phase) + 1]));
}

/** Sets the stage for each phase. Once the user strays from the step, the page is left to them. */
export function useDirector(): void {
  const [phase, position] = [slowly.value!, shownPosition.value];
  const [step, model] = isStaged.value ? [working.value!, shown.value!.model] : [];
  useEffect(() => void (strays.value && stage(() => (slowly.value = null))), [strays.value]);
  useEffect(() => {
    if (!model) return;
    const controller = new AbortController();
    direct(phase, model, controller.signal).catch((error) => {
      if (!controller.signal.aborted) throw error;
    });
    return () => controller.abort();
  }, [phase, model?.id]);
  useEffect(() => {
    if (step && phase === "update") stage(() => showPart(ownerOf(model!, step.cell.name)!.name));
  }, [phase, step?.cell.name]);
  const right = step?.sequence.targets[position];
  useEffect(() => {
    if (right !== undefined) stage(() => ([toward.value, against.value] = [right, "none"]));
  }, [right]);
}
