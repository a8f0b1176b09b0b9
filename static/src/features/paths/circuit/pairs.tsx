/** The prompts and words that a circuit is of. */

import { counted } from "../../../basics/numbers.ts";
import { asOnePress } from "../../../basics/one_press.ts";
import { capitalised, lineText } from "../../../basics/visible.ts";
import { isPlainSum } from "../../../model/parts.ts";
import { answerWords } from "../../../model/roles/answers.ts";
import { behind, found } from "../../../selection/circuits/finding.ts";
import { pagePair, setPairs, trueFirst } from "../../../selection/circuits/pairs.ts";
import { source } from "../../../selection/edits/state.ts";
import type { Live } from "../../../selection/inspector.ts";
import { rankedBy } from "../../../selection/paths/link.ts";
import { openExamples, pairFor } from "../../../selection/sweeps/examples.ts";
import { MOST_PAIRS, type Pair } from "../../../selection/sweeps/pairs.ts";
import { morePairs, rival, word } from "../../../selection/sweeps/state.ts";
import { IconButton } from "../../../widgets/controls/icon.tsx";
import { Hint, TokenField, ToolForm } from "../../../widgets/fields.tsx";
import { Needs } from "../../../widgets/needs.tsx";
import { SecondPrompt } from "../../../widgets/second_prompt.tsx";

export function Example({ shown: { model } }: { shown: Live }) {
  function open() {
    asOnePress();
    openExamples(model, (pairs) => setPairs(pairs.map(trueFirst)));
  }
  return pairFor(model) && isPlainSum(model) && <Hint onClick={open}>Open an example</Hint>;
}

function keep(pairs: Pair[]): void {
  asOnePress();
  morePairs.value = pairs;
}

function Others({ pairs }: { pairs: Pair[] }) {
  const swap = (at: number) => (asOnePress(), setPairs([pairs[at], ...pairs.with(at, pagePair())]));
  return (
    <details class="circuit-others">
      <summary>{counted(pairs.length, "other pair")}</summary>
      <ul>
        {pairs.map(({ prompt, source }, at) => (
          <li key={at}>
            <button type="button" title={`${prompt}\n${source}`} onClick={() => swap(at)}>
              {lineText(prompt)}
            </button>
            <IconButton
              icon="close"
              label={`Remove pair ${at + 1}`}
              onClick={() => keep(pairs.toSpliced(at, 1))}
            />
          </li>
        ))}
      </ul>
      <Hint onClick={() => keep([])}>Remove them all</Hint>
    </details>
  );
}

export function Pairs({ shown }: { shown: Live }) {
  const [others, answer] = [morePairs.value, behind.value ? null : found.value?.answer];
  const taken = (own?: { text: string } | null) => own ? lineText(own.text) : "";
  return (
    <Needs ability="run">
      <ToolForm name="circuit-pairs" title="Prompts" submit={() => {}}>
        <SecondPrompt shown={shown} />
        {!others.length && <Example shown={shown} />}
        <div class="field-pair">
          <TokenField
            label={capitalised(answerWords(shown.model).noun)}
            placeholder={taken(answer?.toward[0]) || "the likeliest"}
            value={word.value}
            set={(text) => (word.value = text)}
          />
          <TokenField
            label="Rival"
            placeholder={word.value ? "none" : taken(answer?.against[0])}
            value={rival.value}
            set={(text) => (rival.value = text)}
          />
        </div>
        {others.length > 0 && <Others pairs={others} />}
        {source.value && others.length + 1 < MOST_PAIRS && (
          <Hint onClick={() => keep([...others, pagePair()])}>
            Keep this pair, to add another
          </Hint>
        )}
        <Hint onClick={() => (rankedBy.value = "patch")}>Back to the threads</Hint>
      </ToolForm>
    </Needs>
  );
}
