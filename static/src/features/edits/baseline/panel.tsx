/** The inspector's Baseline mode: what two models make of the same tokens, and where they part. */

import { batch } from "@preact/signals";
import { predicts } from "../../../model/parts.ts";
import {
  baselineId,
  baselineRefusal,
  baselineRun,
  fromBaseline,
  hasBaseline,
  nameOfModel,
} from "../../../selection/baseline.ts";
import type { Live } from "../../../selection/inspector.ts";
import { chooseHeads } from "../../../selection/sweeps/choices.ts";
import { BaselineSelect } from "../../../widgets/baseline.tsx";
import { Message } from "../../../widgets/controls/message.tsx";
import { useLatest } from "../../../widgets/data/loaded.ts";
import { openEditor } from "../../../widgets/edit_actions.tsx";
import { Field } from "../../../widgets/fields.tsx";
import { Needs } from "../../../widgets/needs.tsx";
import { Section } from "../../../widgets/section.tsx";
import { Answers } from "../side_by_side.tsx";
import { Parting } from "./parting.tsx";

function setUpSweep(): void {
  batch(() => {
    fromBaseline.value = true;
    chooseHeads();
    openEditor("sweep");
  });
}

function Comparison({ shown }: { shown: Live }) {
  // The baseline's run arrives after the model's own. Until then the last pair stays.
  const latest = useLatest(baselineRun.value && { other: baselineRun.value, own: shown });
  if (!latest) return <p class="section footnote">Running {nameOfModel(baselineId.value!)}…</p>;
  const { own, other: { id, run, recipe } } = latest;
  const baseline = { ...own, run, recipe };
  const edited = own.recipe.edits ? ", edited" : "";
  const texts = ({ run }: Live) => String([...run.source, ...run.tokens].map(({ text }) => text));
  return (
    <>
      {texts(own) !== texts(baseline) && (
        <p class="section lesson" role="alert">
          <b>The two tokenizers read these ids as different text.</b>{" "}
          So the models differ in more than their training.
        </p>
      )}
      <Answers
        plain={baseline}
        edited={own}
        names={[nameOfModel(id), own.model.name + edited]}
        behind={own.run !== shown.run}
      />
      <Parting shown={own} baseline={baseline} />
      {predicts(shown.model) && (
        <Section
          name="baseline-causes"
          title="Which differences matter"
          lesson="A large difference need not change the answer. To see which do, put the baseline's heads into this run, one at a time."
        >
          <Needs ability="sweep">
            <button type="button" class="button" onClick={setUpSweep}>Set up that sweep</button>
          </Needs>
        </Section>
      )}
    </>
  );
}

export function BaselinePanel({ shown }: { shown: Live }) {
  const id = baselineId.value!;
  return (
    <>
      <header class="section about baseline-about">
        <h2>What changed?</h2>
        <Needs ability="models">
          <Field label="Baseline">
            <BaselineSelect />
          </Field>
        </Needs>
      </header>
      <div key={[shown.model.id, id].join()} class="sections">
        {hasBaseline.value ? <Comparison shown={shown} /> : (
          <p class="section lesson">
            <Message
              text={baselineRefusal.value ?? `The weights of ${nameOfModel(id)} are not here yet.`}
            />
          </p>
        )}
      </div>
    </>
  );
}
