/** The built-in tour: what each chapter says, and what it does to the stage. */

import { useEffect } from "preact/hooks";
import type { ModelDescription } from "../../api/types.ts";
import type { Live } from "../../selection/inspector.ts";
import { models, summaryOf } from "../../selection/catalogue.ts";
import { resource } from "../../selection/resource.ts";
import { modelId } from "../../selection/run.ts";
import { view } from "../../selection/selection.ts";
import { shown, stale } from "../../selection/shown.ts";
import { slots } from "../../widgets/slots.ts";
import { Caption } from "../../widgets/caption.tsx";
import { type Chapter, partOf } from "./chapter.tsx";
import { chapter, chapterNumber, chapters, leave, setStage, turnTo } from "./state.ts";
import { SwitchTo } from "./switch.tsx";
import { isBare } from "../../model/task.ts";

const reading = resource(async (abort) => {
  const [open, source] = [chapter.value, shown.value];
  return open && source?.run && !isBare(source.model)
    ? { open, source, words: await open.reads(source as Live, abort) }
    : null;
});

function Director({ open, model }: { open: Chapter; model: ModelDescription }) {
  useEffect(() => setStage(open, model), [open, model.id]);
  const framed = slots.viewFor(partOf(open, model), open.shotOf?.(model) ?? open.shot);
  useEffect(() => void (framed && (view.value = framed)), [open, JSON.stringify(framed)]);
  return null;
}

function Reading({ open }: { open: Chapter }) {
  if (!shown.value?.run) {
    const coming = summaryOf(modelId.value)?.state === "downloading";
    return (
      <p class="tour-reading">
        This is a blueprint.{" "}
        {coming ? "Its numbers come with the download." : "Run a model to see real numbers here."}
      </p>
    );
  }
  const loaded = reading.value?.open === open ? reading.value : null;
  return (
    <p class="tour-reading" data-behind={stale.value || loaded?.source !== shown.value}>
      {loaded?.words}
    </p>
  );
}

export function Tour({ open, model }: { open: Chapter; model: ModelDescription }) {
  const suits = !isBare(model);
  const other = models.value.find(({ id, state }) => state === "ready" && id !== model.id);
  return (
    <Caption
      number={chapterNumber}
      {...{ turnTo, leave }}
      titles={chapters.value.map(({ title, titled }) => titled?.(model) ?? title)}
      action={suits
        ? shown.value?.run && open.Action && <open.Action />
        : other && <SwitchTo id={other.id} />}
    >
      {suits && <Director open={open} model={model} />}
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
    </Caption>
  );
}
