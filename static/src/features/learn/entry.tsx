/** What Learn puts in the header and among the notices. */

import { can, whyNot } from "../../api/backend.ts";
import { stepIn } from "../../api/models.ts";
import { counted, formatCount } from "../../basics/numbers.ts";
import { baselineId, dropBaseline, setBaseline } from "../../selection/baseline.ts";
import { learning, letters, slowly } from "../../selection/learn/link.ts";
import { perform } from "../../selection/resource.ts";
import { modelId } from "../../selection/run.ts";
import { Icon } from "../../widgets/controls/icon.tsx";
import { VERBATIM } from "../../widgets/controls/verbatim.ts";
import { describeStep, leaveLearn, openLearn } from "./opening.ts";
import { prompt } from "./sights.ts";
import { curve } from "./training.ts";

/** A lesson's file can go back only to the run that its open model is a step of. */
export function LearnButton() {
  if (!can("train") && !stepIn(modelId.value)) return null;
  return (
    <button
      type="button"
      class="quiet learn-button"
      title="Watch a small transformer train"
      aria-pressed={learning.value}
      onClick={learning.value ? leaveLearn : openLearn}
    >
      Learn
    </button>
  );
}

export function LearnPrompt() {
  const most = curve.value?.plan.context;
  return (
    <div class="prompt">
      <textarea
        aria-label="Letters to try"
        placeholder={most ? "Type a few letters" : ""}
        rows={1}
        readOnly={!can("type") || !most}
        title={whyNot("type")}
        {...VERBATIM}
        value={prompt.value}
        onInput={(event) => (letters.value = event.currentTarget.value)}
        onKeyDown={(event) => event.key === "Escape" && event.currentTarget.blur()}
      />
      {most && <output>{[...prompt.value].length} of {counted(most, "letter")}</output>}
    </div>
  );
}

function Difference({ run, number }: { run: string; number: number }) {
  const against = stepIn(baselineId.value);
  const chosen = against?.run === run ? [against.number] : [];
  const earlier = [0, Math.floor(number / 2), number - 10, number - 1]
    .filter((step) => step >= 0 && step < number);
  const pick = (step: string) =>
    step ? perform(() => describeStep(run, Number(step)).then(setBaseline)) : dropBaseline();
  return (
    <label>
      Colour by its difference from{" "}
      <select value={chosen[0] ?? ""} onChange={(event) => pick(event.currentTarget.value)}>
        <option value="">no step</option>
        {[...new Set([...earlier, ...chosen])].sort((a, b) => a - b)
          .map((step) => <option key={step} value={step}>step {step}</option>)}
      </select>
    </label>
  );
}

/** Over a model that is a step of a training run. */
export function TrainedBand() {
  const opened = stepIn(modelId.value);
  if (!opened || slowly.value) return null;
  return (
    <div class="notice trained">
      <p>
        <b>A tiny Llama, at step {formatCount(opened.number)} of its training.</b>
      </p>
      {can("train") && opened.number > 0 && <Difference {...opened} />}
      <button type="button" class="button small" onClick={openLearn}>
        <Icon name="left" /> Back to Learn
      </button>
    </div>
  );
}
