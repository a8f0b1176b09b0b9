/** What the whole model's view says. Each claims only what its answer measured. */

import { formatPercent } from "../../basics/numbers.ts";
import { capitalised, wordText } from "../../basics/visible.ts";
import { blockWords } from "../edits/words.ts";
import type { Found } from "./measuring.ts";
import { arrives, type Mlp, strength, type Thread, toParking } from "./threads.ts";
import {
  effectWords,
  looker,
  looksInSource,
  measureWords,
  pairWords,
  size,
  threadWords,
  tokenWords,
  valueWords,
} from "./words.ts";
import { answerPosition, isUnread, writes } from "../../model/task.ts";
import { answerWords } from "../../model/roles/answers.ts";

/** So many times stronger. */
const CLEARLY = 1.1;
/** A gap that rounds to 0.00 puts neither word ahead. */
const LEVEL = 0.005;

const quotedPair = ({ answer }: Found) => pairWords(answer).map((word) => word && `“${word}”`);

/** Where the measure stands. */
export function standing(found: Found): string {
  const { answer: { value, toward, in_source, position }, shown: { model, run, recipe } } = found;
  const [word, rival] = quotedPair(found);
  const when = [
    recipe.edits?.length && "with your edits, ",
    (position !== answerPosition(run) || !writes(model)) &&
    `${isUnread(model, run, position) ? "if it were read " : ""}${answerWords(model).at} ${
      tokenWords(run, position, false)
    }, `,
  ].filter(Boolean).join("");
  if (value === null) return capitalised(`${when}the score of ${word} is not finite.`);
  const stands = !rival && toward!.probability === null
    ? `is ${valueWords(value)}`
    : !rival
    ? `gets ${formatPercent(toward!.probability)}, a log-probability of ${valueWords(value)}`
    : value
    ? `is ${value > 0 ? "ahead of" : "behind"} ${rival}, by a gap of ${valueWords(value)}`
    : `is level with ${rival}: the gap is 0`;
  const other = in_source === null ? "" : ` With the second prompt it is ${valueWords(in_source)}.`;
  return capitalised(`${when}${word} ${stands}.${other}`);
}

/** For many prompts an MLP is the answer, which a picture of threads would not say. */
export function mlpAhead({ answer: { mlps: [mlp], threads }, shown: { run } }: Found): string {
  const rivalled = (thread: Thread) => strength(thread) * CLEARLY >= strength(mlp);
  if (!mlp?.effect || !threads.length || threads.some(rivalled)) return "";
  const whose = capitalised(`${blockWords(mlp)}'s MLP, at ${looker(run, mlp)},`);
  return `${whose} does more than any thread here: ${effectWords(mlp)}.`;
}

/** How the effects came about. */
export function method({ answer, second }: Found, shown: (Thread | Mlp)[]): string {
  const done = second ? "patched from it" : "cut";
  const measure = measureWords(answer);
  return shown.every(({ measured }) => measured)
    ? `Each thread here was ${done} in turn, to see how far ${measure} moves.`
    : `Numbers with ≈ are the gradient's estimates, ${
      answer.settled ? "as the prompt is too long for all to be" : "until each has been"
    } ${done}.`;
}

/** Whether it works against the very word that it looks at. A patch does not measure the look. */
export function opposes({ answer, second, shown: { run } }: Found, thread: Thread): boolean {
  const { text } = (looksInSource(thread) ? run.source : run.tokens)[thread.source];
  const loser = thread.effect! < 0 ? answer.toward : answer.against;
  return !second && thread.measured && !!thread.effect && !thread.parked && loser?.text === text;
}

/** The selected thread's card. */
export function told(found: Found, thread: Thread): string {
  const { answer, second, shown: { model, run } } = found;
  const { effect, measured, weight, parked, own_effect } = thread;
  const looks = threadWords(run, thread);
  if (answer.mode === "attention") {
    const share = weight === null
      ? ""
      : `, with ${formatPercent(weight, 0)} of this head's attention`;
    return `${looks}${share}.${toParking({ model, run }, thread) ? " Idle heads park there." : ""}`;
  }
  const act = second ? "Patch it" : "Cut it";
  const measure = measureWords(answer);
  if (effect === null) return `${looks}. ${act}, and ${measure} is not finite.`;
  if (!effect) return `${looks}. ${act}, and ${measure} ${measured ? "stays" : "should stay"}.`;
  const move = effect > 0 ? "fall" : "rise";
  const moves = measured ? `${move}s by` : `should ${move} by about`;
  const result = `${act}, and ${measure} ${moves} ${size(effect)}.`;
  if (parked) {
    const own = own_effect === null ? "" : ` This word's own part is ${valueWords(own_effect)}.`;
    return `${looks}. ${result} Most of that would be so whatever word came first.${own}`;
  }
  const [word, rival] = quotedPair(found);
  const side = effect > 0 ? `helps ${word}` : rival ? `helps ${rival}` : `holds ${word} back`;
  const does = measured ? side : `probably ${side}`;
  if (second) {
    return `${looks}. What it carries differs between the prompts, and that ${does}. ${result}`;
  }
  if (!opposes(found, thread)) return `${looks}, and that ${does}. ${result}`;
  return `${looks}, yet works against that very word${rival ? `: it ${does}` : ""}. ${result}`;
}

/** How a path ends, after its highest thread. */
export function ending({ answer, shown: { model, run } }: Found, highest: Thread): string {
  const token = looker(run, highest);
  return arrives(answer, highest)
    ? isUnread(model, run, answer.position)
      ? `It ends in the stream of ${token}, which the model's own answer is not read from.`
      : `The answer is read from the stream of ${token}.`
    : `No strong thread that was found goes on from ${token}.`;
}

/** What happened when the most helpful were cut together. */
export function checked(found: Found): string {
  const { answer, second } = found;
  const { threads, value, top } = answer.check!;
  const [word, rival] = quotedPair(found);
  const passed = answer.threads.slice(0, Math.max(...threads))
    .some(({ parked, effect }) => parked && effect! > 0);
  const which = threads.length > 1 ? `${threads.length} that help` : "one that helps";
  const how = [passed && " (parked ones aside)", threads.length > 1 && ", all at once"];
  const start = `${second ? "Patch" : "Cut"} the ${which} most${how.filter(Boolean).join("")}, ` +
    `and ${measureWords(answer)}`;
  if (value === null || answer.value === null) return `${start} is not finite.`;
  const turned = value > 0 !== answer.value > 0;
  const lead = Math.abs(value) < LEVEL
    ? "they are then level"
    : `${value > 0 ? word : rival} is ${turned ? "then" : "still"} ahead`;
  const leads = rival ? `: ${lead}` : "";
  const leader = rival && Math.abs(value) >= LEVEL && (value > 0 ? answer.toward : answer.against);
  const likeliest = top && top.probability !== null && !(leader && leader.id === top.id)
    ? ` The likeliest ${answerWords(found.shown.model).entry} is then “${wordText(top.text)}”, at ${
      formatPercent(top.probability)
    }.`
    : "";
  return `${start} goes from ${valueWords(answer.value)} to ${
    valueWords(value)
  }${leads}.${likeliest}`;
}

/** Why an answer has no thread to show. */
export function noThreads({ answer, second, shown: { run, mask } }: Found): string {
  return !answer.position && !run.source.length && mask
    ? "A first token has no other to look at, so it has no threads."
    : `No thread moves ${measureWords(answer)} when it is ${second ? "patched" : "cut"}.`;
}
