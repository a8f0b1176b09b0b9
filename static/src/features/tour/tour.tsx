/** The open chapter: its caption, and what it does to the stage. */

import { batch, computed, signal } from "@preact/signals";
import { useEffect, useLayoutEffect } from "preact/hooks";
import type { ModelDescription } from "../../api/types.ts";
import { isBare } from "../../model/task.ts";
import { showBlock } from "../../selection/actions.ts";
import { models, summaryOf } from "../../selection/catalogue.ts";
import { amendAddress } from "../../selection/history.ts";
import type { Live } from "../../selection/inspector.ts";
import { problems, resource } from "../../selection/resource.ts";
import { modelId } from "../../selection/run.ts";
import { focus } from "../../selection/scene.ts";
import * as selection from "../../selection/selection.ts";
import { lagging, sampling, shown, stale } from "../../selection/shown.ts";
import { failure, swept } from "../../selection/sweeps/state.ts";
import { Caption } from "../../widgets/caption.tsx";
import { beforeExperiment, beforeTour } from "./bookmarks.ts";
import { type Chapter, partOf } from "./chapter.tsx";
import * as state from "./state.ts";
import { SwitchTo } from "./switch.tsx";

/** All that a reading depends on. */
const question = computed(() => {
  const [open, live] = [state.chapter.value, shown.value];
  const more = [sampling(), swept.value, failure.value];
  return open && live?.run && !isBare(live.model) ? { open, live: live as Live, more } : null;
});

const reading = resource(async (abort) => {
  const asked = question.value;
  if (!asked) return null;
  const { open, live } = asked;
  const [words, spot] = await Promise.all([open.reads?.(live, abort), open.finds?.(live, abort)]);
  return { asked, words, spot };
});

const answer = computed(() =>
  reading.value?.asked.open === state.chapter.value && !!question.value ? reading.value : null
);

/** The part that the open chapter speaks of. */
const subject = computed(() =>
  answer.value?.spot?.part ??
    (state.chapter.value && shown.value && partOf(state.chapter.value, shown.value))
);

/** The user has put something else on the stage. */
const astray = computed(() => {
  const [open, spot] = [state.chapter.value, answer.value?.spot];
  const elsewhere = spot &&
    (spot.block !== selection.block.value || spot.head !== selection.head.value);
  const another = focus.value && subject.value && subject.value !== selection.part.value;
  return !!open && !!(!state.isStaged(open) || elsewhere || another);
});

const returns = signal(0);

function Director({ open, model }: { open: Chapter; model: ModelDescription }) {
  const spot = answer.value?.spot;
  // A pasted link has no bookmark, and may name the chapter that is open already.
  const cues = [open, beforeTour.value === null, model.id, returns.value];
  const stage = (change: () => void) => amendAddress(() => batch(change));
  useLayoutEffect(() => stage(() => state.setStage(open, model)), cues);
  useLayoutEffect(() =>
    stage(() => {
      if (subject.value) selection.part.value = subject.value;
      if (!spot) return;
      showBlock(spot.stack, spot.block);
      selection.head.value = spot.head;
    }), [...cues, subject.value, JSON.stringify(spot)]);
  return null;
}

function Words({ open, model }: { open: Chapter; model: ModelDescription }) {
  if (!open.sight && model.id !== modelId.value && !problems.value.length) {
    return <p data-behind="true">Opening {summaryOf(modelId.value)?.name ?? modelId.value}…</p>;
  }
  if (astray.value) return <p>The stage now shows something else.</p>;
  const behind = stale.value || lagging.value ||
    (answer.value?.asked ?? null) !== question.value;
  return (
    <p>
      {open.says(model)}{" "}
      <span class="tour-reading" data-behind={!open.sight && behind}>
        {!open.sight && !shown.value!.run
          ? "This is a blueprint, with no weights."
          : open.Reads
          ? <open.Reads />
          : answer.value?.words}
      </span>
    </p>
  );
}

/** Learn's own button ends a tour too, and then there is nothing to give back. */
function forget(): void {
  if (selection.tour.value !== null || beforeTour.value === null) return;
  batch(() => {
    beforeTour.value = beforeExperiment.value = null;
    focus.value = false;
  });
}

export function Tour({ open, model }: { open: Chapter; model: ModelDescription }) {
  useEffect(() => forget, []);
  const [{ title, chapters }, all] = [state.tour.value!, state.tours.value];
  const suits = !isBare(model) || !!open.sight;
  const other = models.value.find(({ id, state }) => state === "ready" && id !== model.id);
  const next = open === chapters.at(-1) && all[all.indexOf(state.tour.value!) + 1];
  return (
    <Caption
      number={state.chapterNumber}
      turnTo={state.turnTo}
      leave={state.leave}
      series={title}
      titles={chapters.map(({ title }) => typeof title === "string" ? title : title(model))}
      refocus={() => returns.value++}
      action={!suits
        ? <SwitchTo id={other?.id} />
        : astray.value
        ? (
          <button type="button" class="button" onClick={() => returns.value++}>
            Go back to it
          </button>
        )
        : (
          <>
            {shown.value?.run && open.Action && <open.Action />}
            {next && (
              <button
                type="button"
                class="button onward"
                onClick={() => state.open(next.chapters[0])}
              >
                Next tour: {next.title}
              </button>
            )}
          </>
        )}
    >
      {suits && <Director {...{ open, model }} />}
      {suits ? <Words {...{ open, model }} /> : (
        <p>
          This tour follows a text through a whole model. This is one block alone, with no tokens
          and no guess{other ? "" : ", and this server has no other model ready"}.
        </p>
      )}
    </Caption>
  );
}
