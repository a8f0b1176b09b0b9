/** The centre of the page: the chosen block, taken apart. */

import { computed, useSignal } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import { blockParameters } from "../../model/parts.ts";
import { view } from "../../selection/selection.ts";
import { shownPart, stale } from "../../selection/shown.ts";
import { counted } from "../../basics/numbers.ts";
import { fetchAhead } from "./ahead.ts";
import { Canvas } from "./canvas.tsx";
import { blockTitle } from "./drawing/subject.ts";
import { Flat } from "./flat/flat.tsx";
import { Focus } from "./focus/focus.tsx";
import { watchOrigin } from "./focus/glide.ts";
import { focus, showsFlat, trueScale } from "../../selection/scene.ts";
import { followSelection, moving } from "./motion.ts";
import { Callouts } from "./overlay/callouts.tsx";
import { Labels } from "./overlay/labels.tsx";
import { Legends } from "./overlay/legends.tsx";
import { Tools } from "./overlay/menu.tsx";
import { Overview } from "./overlay/overview.tsx";
import { Tooltip } from "./overlay/tooltip.tsx";
import type { Size } from "./plan/layout.ts";
import { watchSize } from "./size.ts";
import { TrueScale } from "./scale/true_scale.tsx";
import { complete, current, looks, stageSize, subject } from "./subject.ts";

/** Only then can plates pass under the title. */
const movedIn = computed(() => view.value.zoom > 1 || !!view.value.x || !!view.value.y);

function Solid() {
  const drawn = subject.value;
  return (
    <>
      <div class="stage-viewport">
        <Canvas />
        <Labels />
      </div>
      <Callouts />
      {drawn && (
        <header class="stage-title" data-over={movedIn.value}>
          <h2>{blockTitle(drawn)}</h2>
          <p>
            {counted(blockParameters(drawn.model, drawn.stack), "parameter")}
            {!drawn.recording && " · blueprint"}
          </p>
        </header>
      )}
      <Tools paper={false} />
      {looks.value && <Legends looks={looks.value} />}
    </>
  );
}

function OnPaper() {
  const [frame, size] = [useRef<HTMLDivElement>(null), useSignal<Size | null>(null)];
  useEffect(() => watchSize(frame.current!, size), []);
  const [selected, ready] = [shownPart.value, !!(subject.value && size.value)];
  useEffect(() => {
    const scroller = frame.current!;
    const row = scroller.querySelector("[aria-pressed=true][data-layer]")?.parentElement;
    if (!row) return;
    const [outer, inner] = [scroller, row].map((element) => element.getBoundingClientRect());
    if (inner.top >= outer.top && inner.bottom <= outer.bottom) return;
    scroller.scrollTop += (inner.top + inner.bottom - outer.top - outer.bottom) / 2;
  }, [selected, ready]);
  const View = trueScale.value ? TrueScale : Flat;
  return (
    <div class="stage-scroll" ref={frame}>
      {subject.value && size.value && <View subject={subject.value} size={size.value} />}
      <Tools paper />
    </div>
  );
}

export function Stage() {
  const stage = useRef<HTMLElement>(null);
  useEffect(followSelection, []);
  useEffect(fetchAhead, []);
  useEffect(watchOrigin, []);
  useEffect(() => watchSize(stage.current!, stageSize), []);
  const paper = showsFlat.value || trueScale.value;
  const recording = subject.value?.recording;
  return (
    <section
      ref={stage}
      class="stage"
      aria-label="The block, taken apart"
      data-behind={stale.value || !complete.value}
      data-threads={!stale.value && current.value}
      data-moving={moving.value}
    >
      <div class="stage-picture">
        {focus.value ? <Focus /> : paper ? <OnPaper /> : <Solid />}
      </div>
      {!!recording?.gaps.length && !trueScale.value && !focus.value && (
        <Overview looks={recording} />
      )}
      <Tooltip />
    </section>
  );
}
