/** One part on the whole stage. It is SVG in either view, so it needs no WebGL. */

import { useSignal } from "@preact/signals";
import { useEffect, useLayoutEffect, useRef } from "preact/hooks";
import { about } from "../../../model/roles/about.ts";
import { isFree } from "../../../selection/keys.ts";
import { wholeModel } from "../../../selection/paths/link.ts";
import { showsFlat } from "../../../selection/scene.ts";
import { shownRun } from "../../../selection/shown.ts";
import { Icon, IconButton } from "../../../widgets/controls/icon.tsx";
import { keyOf } from "../drawing/key.ts";
import { slopeTitle } from "../drawing/slope.ts";
import { blockTitle, type Subject } from "../drawing/subject.ts";
import { ink } from "../flat/marks.tsx";
import { stepPart } from "../keys.ts";
import type { Size } from "../plan/layout.ts";
import { watchSize } from "../size.ts";
import { subject } from "../subject.ts";
import { Attention } from "./attention.tsx";
import { Blueprint } from "./blueprint.tsx";
import type { Cast } from "./cast.ts";
import { Chart } from "./chart.tsx";
import type { Staged } from "./figures.ts";
import { Ghosts, Miniature } from "./ghosts.tsx";
import { glide } from "./glide.ts";
import { roomFor } from "./set.ts";
import { cast, encores, setFocus } from "./state.ts";

interface Shown {
  cast: Cast;
  subject: Subject;
}

const Paints = () => (
  <defs>
    <radialGradient id="focus-ball" cx="0.36" cy="0.3" r="0.75">
      <stop offset="0" stop-color="#fff" stop-opacity="0.7" />
      <stop offset="0.45" stop-color="#fff" stop-opacity="0" />
      <stop offset="1" stop-color="#000" stop-opacity="0.4" />
    </radialGradient>
    {["metal", "brass"].map((name) => (
      <linearGradient key={name} id={`focus-${name}`} x2="0" y2="1">
        <stop offset="0" stop-color={ink([name, "shade", 0.25])} />
        <stop offset="0.3" stop-color={ink([name, "glint", 0.15])} />
        <stop offset="1" stop-color={ink([name, "shade", 0.6])} />
      </linearGradient>
    ))}
  </defs>
);

function World({ cast, subject, size }: Shown & { size: Size }) {
  const { act, lead, part, tower } = cast;
  const room = roomFor(size, showsFlat.value);
  const [world, before] = [useRef<SVGSVGElement>(null), useRef<number | null>(null)];
  const level = subject.block * tower.length + tower.findIndex(({ step }) => step === lead.step) +
    (act === "stream" ? 0.5 : 0);
  useLayoutEffect(() => {
    glide(world.current!, level - (before.current ?? level));
    before.current = level;
  }, [level]);
  const { position, head, rows } = subject.recording ?? {};
  // A new key plays the act from its start.
  const take = [shownRun.value?.id, part.name, position, head, !!rows?.size, encores.value].join();
  const scene = { cast, subject: subject as Staged, room };
  return (
    <svg
      ref={world}
      class="focus-world"
      {...size}
      role="img"
      aria-label={about(subject.model, part).title}
      data-act={act}
    >
      <Paints />
      <g transform={`matrix(1 ${-room.slope} 0 1 0 ${room.slope * room.x})`}>
        <Ghosts cast={cast} subject={subject} room={room} />
        <g key={take} class="focus-act">
          {!subject.recording || act === "empty"
            ? <Blueprint {...scene} />
            : act === "attention"
            ? <Attention {...scene} />
            : <Chart {...scene} />}
        </g>
      </g>
    </svg>
  );
}

function Locator({ cast, subject }: Shown) {
  const { act, part, lead } = cast;
  const { model, recording } = subject;
  const headed = recording && (act === "attention" || act === "bias" || lead.kind === "heads");
  const place = part.block !== null ? blockTitle(subject) : null;
  const early = cast.tower.indexOf(lead) < cast.tower.findIndex(({ inBlock }) => inBlock);
  return (
    <div class="focus-locator">
      <Miniature cast={cast} />
      <p>
        <span>{place ?? `${early ? "Before" : "After"} the blocks`}</span>{" "}
        <b>{about(model, part).title}</b>{" "}
        {headed && <span style={{ color: ink(recording.head) }}>Head {recording.head}</span>}
      </p>
      {recording && act !== "empty" && (
        <IconButton
          icon="reset"
          label="Play it again"
          title="Play it again"
          onClick={() => encores.value++}
        />
      )}
    </div>
  );
}

/** What the colours are, since the legends are put away. */
function Key({ cast: { act }, subject }: Shown) {
  const { recording } = subject;
  if (!recording) return <p class="focus-key">No values: T is the number of tokens</p>;
  const { slope, before, effect, carried } = recording;
  const threads = act === "attention" && (before || effect || carried) &&
    keyOf(recording, subject).title;
  return (
    <p class="focus-key">
      {threads && `${threads} · `}
      {slope ? slopeTitle(slope) : before ? "Changes" : "Values"}, sampled:{" "}
      <i style={{ background: ink("negative") }} /> negative{" "}
      <i style={{ background: ink("positive") }} /> positive
    </p>
  );
}

const STEPS: Record<string, number> = { PageUp: 1, PageDown: -1 };

function onKey(event: KeyboardEvent): void {
  if (!isFree(event) || event.key !== "Escape" && !(event.key in STEPS)) return;
  event.preventDefault();
  if (event.key === "Escape") setFocus(false);
  else if (!wholeModel.value) stepPart(STEPS[event.key]);
}

export function Focus() {
  const [frame, size] = [useRef<HTMLDivElement>(null), useSignal<Size | null>(null)];
  useLayoutEffect(() => watchSize(frame.current!, size), []);
  const shown = cast.value && { cast: cast.value, subject: subject.value! };
  return (
    <div class="focus" ref={frame} data-small={size.value && roomFor(size.value, true).small}>
      {shown && size.value && (
        <>
          <World {...shown} size={size.value} />
          <Locator {...shown} />
          <Key {...shown} />
        </>
      )}
    </div>
  );
}

/** In the bar's place, unless a caption is there. */
export function FocusBar() {
  useEffect(() => {
    addEventListener("keydown", onKey);
    return () => removeEventListener("keydown", onKey);
  }, []);
  const said = !wholeModel.value && cast.value && about(subject.value!.model, cast.value.part);
  return (
    <section class="focus-controls" aria-label="The part in focus">
      <p aria-live="polite">{said && said.sentence}</p>
      {said && (
        <>
          <button type="button" class="button" onClick={() => stepPart(-1)}>
            <Icon name="lower" /> Earlier
          </button>
          <button type="button" class="button" onClick={() => stepPart(1)}>
            <Icon name="up" /> Later
          </button>
        </>
      )}
      <button type="button" class="button primary focus-out" onClick={() => setFocus(false)}>
        Show everything
      </button>
    </section>
  );
}
