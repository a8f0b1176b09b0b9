/** The tour's caption. It has a row of its own, so that it covers nothing. */

import "./tour.css";

import { useEffect, useRef } from "preact/hooks";
import { predicts } from "../api/parts.ts";
import type { ModelDescription } from "../api/types.ts";
import { Icon } from "../controls/icon.tsx";
import { settledLayout } from "../scene/state.ts";
import { models } from "../state/catalogue.ts";
import { isFree } from "../state/keys.ts";
import { resource } from "../state/resource.ts";
import { view } from "../state/selection.ts";
import { shown, stale } from "../state/shown.ts";
import { viewFor } from "./camera.ts";
import type { Chapter, Live } from "./chapter.tsx";
import { chapter, CHAPTERS, leave, number, setStage, turnTo } from "./state.ts";
import { SwitchTo } from "./switch.tsx";

/** A presenter's clicker sends Page Up and Page Down. */
const TURNS: Record<string, number> = { ArrowRight: 1, PageDown: 1, ArrowLeft: -1, PageUp: -1 };

const reading = resource(async (abort) => {
  const [open, source] = [chapter.value, shown.value];
  return open && source?.run && predicts(source.model)
    ? { open, source, words: await open.reads(source as Live, abort) }
    : null;
});

function onKey(event: KeyboardEvent): void {
  const amongTokens = event.key.startsWith("Arrow") && (event.target as Element).closest(".chips");
  const onOwnSlider = event.key.startsWith("Page") && (event.target as Element).closest(".tour");
  if (amongTokens || !(isFree(event) || onOwnSlider)) return;
  if (event.key === "Escape") leave();
  else if (event.key in TURNS) turnTo(number.value! + TURNS[event.key]);
  else return;
  event.preventDefault();
}

function Director({ open, model }: { open: Chapter; model: ModelDescription }) {
  useEffect(() => setStage(open, model), [open, model.id]);
  const framed = settledLayout.value && viewFor(settledLayout.value, open.part(model), open.shot);
  useEffect(() => void (framed && (view.value = framed)), [open, JSON.stringify(framed)]);
  return null;
}

function Reading({ open }: { open: Chapter }) {
  if (!shown.value?.run) {
    return <p class="tour-reading">This is a blueprint. Run a model to see real numbers here.</p>;
  }
  const loaded = reading.value?.open === open ? reading.value : null;
  return (
    <p class="tour-reading" data-behind={stale.value || loaded?.source !== shown.value}>
      {loaded?.words}
    </p>
  );
}

export function Tour({ open, model }: { open: Chapter; model: ModelDescription }) {
  const next = useRef<HTMLButtonElement>(null);
  useEffect(() => {
    const opener = document.activeElement as HTMLElement;
    next.current!.focus();
    // On the body, so that it comes before the window's own use of the arrows.
    document.body.addEventListener("keydown", onKey);
    return () => {
      document.body.removeEventListener("keydown", onKey);
      opener.focus();
    };
  }, []);
  const [at, suits] = [number.value!, predicts(model)];
  const other = models.value.find(({ id, state }) => state === "ready" && id !== model.id);
  return (
    <section class="tour" aria-label="Tour">
      {suits && <Director open={open} model={model} />}
      <h2 aria-live="polite">
        <small>{at} of {CHAPTERS.length}</small> {open.title}
      </h2>
      <div class="tour-text" aria-live="polite" tabIndex={0}>
        {suits
          ? (
            <>
              <p>{open.says(model)}</p>
              <Reading open={open} />
            </>
          )
          : (
            <p>
              The tour follows a text through a whole model. This is one block alone, with no tokens
              and no guess{other ? "" : ", and this server has no other model ready"}.
            </p>
          )}
      </div>
      <div class="tour-action">
        {suits
          ? shown.value?.run && open.Action && <open.Action />
          : other && <SwitchTo id={other.id} />}
      </div>
      <div class="tour-buttons">
        <nav aria-label="Chapters">
          {CHAPTERS.map(({ title }, index) => (
            <button
              key={title}
              type="button"
              tabIndex={-1}
              aria-label={title}
              title={title}
              aria-current={index + 1 === at}
              onClick={() => turnTo(index + 1)}
            />
          ))}
        </nav>
        <button
          type="button"
          class="button"
          aria-disabled={at === 1}
          onClick={() => turnTo(at - 1)}
        >
          Back
        </button>
        <button type="button" class="button primary" ref={next} onClick={() => turnTo(at + 1)}>
          {at === CHAPTERS.length ? "Finish" : "Next"}
        </button>
        <button type="button" class="quiet" aria-label="Leave the tour" onClick={leave}>
          <Icon name="close" />
        </button>
      </div>
    </section>
  );
}

export function TourButton() {
  const touring = chapter.value !== null;
  return (
    <button
      type="button"
      class="quiet"
      aria-pressed={touring}
      onClick={() => touring ? leave() : turnTo(1)}
    >
      Tour
    </button>
  );
}
