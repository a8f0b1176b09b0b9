import { SweepButton } from "../../widgets/sweep_progress.tsx";
import { PatchSource } from "../../widgets/baseline.tsx";
import { sourceModel } from "../../selection/baseline.ts";
import { Check } from "../../widgets/controls/check.tsx";
import { IconButton } from "../../widgets/controls/icon.tsx";
import { Message } from "../../widgets/controls/message.tsx";
import { asOnePress } from "../../basics/one_press.ts";
import { TokenText } from "../../widgets/controls/token_text.tsx";
import { Hint, TextField, TokenField, ToolForm } from "../../widgets/fields.tsx";
import { SecondPrompt } from "../../widgets/second_prompt.tsx";
import { edits, source } from "../../selection/edits/state.ts";
import { measure, values } from "../../selection/sweeps/choices.ts";
import type { Live } from "../../selection/inspector.ts";
import { promptText } from "../../selection/run.ts";
import { formatCount } from "../../basics/numbers.ts";
import { capitalised, lineText } from "../../basics/visible.ts";
import { openExamples, pairFor } from "../../selection/sweeps/examples.ts";
import { MOST_PAIRS, type Pair } from "../../selection/sweeps/pairs.ts";
import * as sweep from "../../selection/sweeps/state.ts";
import { Measures } from "./measures.tsx";
import { Sentence } from "./sentence.tsx";
import { MEASURES, VERBS } from "./words.ts";
import { chancesOf, hasLabels } from "../../model/task.ts";
import { answerWords } from "../../model/roles/answers.ts";
import { shown as onScreen } from "../../selection/shown.ts";

function setPairs(pairs: Pair[]): void {
  asOnePress();
  sweep.morePairs.value = pairs;
}

/** A classifier is often so sure that no edit moves its label's log-probability. */
function proposeRival({ model, run }: Live): void {
  const isUnsaid = !sweep.word.value && !sweep.rival.value && measure.value === "answer";
  if (!isUnsaid || !hasLabels(model) || chancesOf(model) !== "softmax") return;
  sweep.rival.value = run.top.find(({ id }) => id !== sweep.likeliest.value?.id)?.text ?? "";
}

function Words({ pair, set }: { pair: Pair; set(some: Partial<Pair>): void }) {
  if (measure.value !== "answer") return null;
  const unsaid = sweep.word.value || sweep.likeliest.value!.text;
  return (
    <>
      <div class="field-pair">
        <TokenField
          label={capitalised(answerWords(onScreen.value!.model).noun)}
          placeholder={lineText(unsaid)}
          value={pair.word}
          set={(word) => set({ word })}
        />
        <TokenField
          label="Rival"
          placeholder="none"
          value={pair.rival}
          set={(rival) => set({ rival })}
        />
      </div>
      <p class="footnote likeness" title="A leading space is part of the token">
        <Measures
          word={<TokenText text={pair.word || unsaid} />}
          rival={pair.rival && <TokenText text={pair.rival} />}
        />
      </p>
    </>
  );
}

function MorePair({ pair, at }: { pair: Pair; at: number }) {
  const { morePairs } = sweep;
  const set = (some: Partial<Pair>) =>
    morePairs.value = morePairs.value.with(at, { ...pair, ...some });
  return (
    <div class="more-pair" role="group" aria-label={`Pair ${at + 1}`}>
      <header>
        <b>Pair {at + 1}</b>
        <IconButton
          icon="close"
          label={`Remove pair ${at + 1}`}
          onClick={() => setPairs(morePairs.value.toSpliced(at, 1))}
        />
      </header>
      <TextField label="Prompt" required value={pair.prompt} set={(prompt) => set({ prompt })} />
      {values.value === "patch" && !sourceModel.value && (
        <TextField
          label="Second prompt"
          required
          value={pair.source}
          set={(source) => set({ source })}
        />
      )}
      <Words pair={pair} set={set} />
    </div>
  );
}

export function Setup({ shown }: { shown: Live }) {
  const { word, rival, morePairs, withEdits, failure } = sweep;
  const [wanted, example] = [sweep.wanted.value, pairFor(shown.model)];
  const first = {
    prompt: promptText.value,
    source: source.value,
    word: word.value,
    rival: rival.value,
  };
  const running = sweep.progress.value !== null;
  const pairs = morePairs.value.length + 1;
  const [rows, columns] = wanted ? sweep.sizeOf(shown, wanted) : [0, 0];
  const tried = pairs * rows * columns;
  return (
    <ToolForm
      name="sweep-setup"
      title="Try every one"
      note={pairs > 1 && "the prompt is pair 0"}
      lesson={VERBS[values.value].about(sourceModel.value ? "the baseline" : "the second prompt")}
      submit={() => sweep.underWay.value || (proposeRival(shown), sweep.start())}
    >
      <Sentence shown={shown} />
      {values.value === "patch" && (
        <PatchSource>
          <SecondPrompt shown={shown} />
        </PatchSource>
      )}
      {!source.value && !word.value && !sourceModel.value && example && (
        <Hint onClick={() => openExamples(shown.model, ([pair]) => sweep.setUp(pair))}>
          Open an example pair
        </Hint>
      )}
      <Words
        pair={first}
        set={(some) => {
          word.value = some.word ?? word.value;
          rival.value = some.rival ?? rival.value;
        }}
      />
      {measure.value !== "answer" && <Hint>{MEASURES[measure.value]}</Hint>}
      {morePairs.value.map((pair, at) => <MorePair key={at} pair={pair} at={at} />)}
      {edits.value.length > 0 && (
        <Check
          label="Sweep the edited run"
          on={withEdits.value}
          set={(on) => (withEdits.value = on)}
        />
      )}
      <div class="edit-row">
        <SweepButton shown={shown}>
          Run the sweep <small>{formatCount(tried)} edits</small>
        </SweepButton>
        {!running && pairs < MOST_PAIRS && (
          <button
            type="button"
            class="button"
            onClick={() => setPairs([...morePairs.value, first])}
          >
            Add a pair
          </button>
        )}
      </div>
      {failure.value && (
        <p class="refusal" role="alert">
          <Message text={failure.value} />
        </p>
      )}
    </ToolForm>
  );
}
