/** The inspector, while the stage shows the whole model. */

import { batch } from "@preact/signals";
import type { Live } from "../../selection/inspector.ts";
import { rankedBy } from "../../selection/paths/link.ts";
import { behind, needsWord, refusal } from "../../selection/paths/measuring.ts";
import { type Picture, picture } from "../../selection/paths/picture.ts";
import { method, mlpAhead, standing } from "../../selection/paths/sentences.ts";
import { bare, pairWords, tokenWords } from "../../selection/paths/words.ts";
import { firstToken } from "../../selection/selection.ts";
import * as pairs from "../../selection/sweeps/state.ts";
import { against, toward } from "../../selection/trace/state.ts";
import { Check } from "../../widgets/controls/check.tsx";
import { IconButton } from "../../widgets/controls/icon.tsx";
import { Message } from "../../widgets/controls/message.tsx";
import { Hint } from "../../widgets/fields.tsx";
import { Needs } from "../../widgets/needs.tsx";
import { SecondPrompt } from "../../widgets/second_prompt.tsx";
import { GoalChoice } from "../../widgets/word_choice.tsx";
import { Card } from "./card.tsx";
import { Checked } from "./check.tsx";
import { CircuitPanel } from "./circuit/panel.tsx";
import { Mlps, Path, Strongest } from "./lists.tsx";
import { Said } from "./said.tsx";
import { isPlainSum, predicts, towerOf } from "../../model/parts.ts";

function Question({ drawn: { answer, shown } }: { drawn: Picture }) {
  if (answer.mode === "attention") {
    return <>Where does {tokenWords(shown.run, answer.position, false)} look?</>;
  }
  const [word, rival] = pairWords(answer).map((own, at) =>
    own && <span key={at} data-sign={at ? -1 : 1}>{bare(own)}</span>
  );
  if (!rival) return <>Why {word}?</>;
  if (!answer.value) return <>{word}, or {rival}?</>;
  return answer.value > 0 ? <>Why {word}, and not {rival}?</> : <>Why not {word}, but {rival}?</>;
}

function Pair({ drawn: { answer, shown } }: { drawn: Picture }) {
  const goal = { toward: answer.toward!.id, against: answer.against?.id ?? null };
  return (
    <GoalChoice shown={{ ...shown, position: answer.position }} goal={goal}>
      {(toward.value ?? against.value) !== null && (
        <IconButton
          icon="reset"
          label="Back to the two likeliest"
          title="Back to the two likeliest"
          onClick={() => batch(() => (toward.value = against.value = null))}
        />
      )}
    </GoalChoice>
  );
}

/** Words that the user chose go along. */
function findCircuit(): void {
  const answer = picture.value?.answer;
  batch(() => {
    if (answer?.toward && toward.value !== null) {
      [pairs.word.value, pairs.rival.value] = [answer.toward.text, answer.against?.text ?? ""];
    }
    rankedBy.value = "circuit";
  });
}

function Patching({ shown }: { shown: Live }) {
  const patches = rankedBy.value === "patch";
  return (
    <Needs ability="run">
      <div class="edit-form paths-second">
        {patches && <SecondPrompt shown={shown} />}
        {patches && isPlainSum(shown.model) && (
          <Hint onClick={findCircuit}>Find the circuit between two prompts</Hint>
        )}
        <Hint onClick={() => (rankedBy.value = patches ? "cut" : "patch")}>
          {patches ? "Cut threads, with no second prompt" : "Patch from a second prompt"}
        </Hint>
      </div>
    </Needs>
  );
}

function Lead({ drawn }: { drawn: Picture }) {
  const { answer, threads, links, mlps } = drawn;
  if (answer.mode === "attention") {
    return (
      <>
        Its heaviest threads in each block.{predicts(drawn.shown.model) &&
          " A heavy thread need not matter to the answer."}
      </>
    );
  }
  const how = threads.length ? method(drawn, [...threads, ...links, ...mlps]) : "";
  return <Said>{`${standing(drawn)} ${how} ${mlpAhead(drawn)}`.trim()}</Said>;
}

function FirstToken({ drawn: { hides, shown } }: { drawn: Picture }) {
  return (hides || firstToken.value === "full") && (
    <p class="footnote">
      <Check
        label={`Threads to the ${towerOf(shown.model).causal ? "first token" : "markers"}`}
        hint="Idle heads park there"
        on={!hides}
        set={(on) => (firstToken.value = on ? "full" : "thin")}
      />
    </p>
  );
}

export function PathsPanel({ shown }: { shown: Live }) {
  if (rankedBy.value === "circuit") return <CircuitPanel shown={shown} />;
  const [drawn, refused] = [picture.value, refusal.value];
  // The controls stay, since they are the way out of a refusal.
  const told = refused ? null : drawn;
  const late = behind.value && !refused;
  return (
    <div class="paths-panel">
      <section class="section about paths-question">
        <header>
          <h2 data-behind={late}>{told ? <Question drawn={told} /> : "The whole model"}</h2>
        </header>
        <p class={refused ? "refusal" : undefined} data-behind={late}>
          {refused ? <Message text={refused} /> : told && <Lead drawn={told} />}
        </p>
        {drawn?.answer.toward && drawn.shown.model.id === shown.model.id && <Pair drawn={drawn} />}
        {needsWord.value ? <Patching shown={shown} /> : told && <FirstToken drawn={told} />}
        <div data-behind={late}>{told && <Card drawn={told} />}</div>
      </section>
      {told && (
        <div data-behind={late}>
          <Strongest drawn={told} />
          <Mlps drawn={told} />
          <Checked drawn={told} />
          <Path drawn={told} />
        </div>
      )}
    </div>
  );
}
