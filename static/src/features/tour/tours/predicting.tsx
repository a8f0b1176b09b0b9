/** From text to the drawn token. */

import { fetchTensor } from "../../../api/client.ts";
import { peak } from "../../../basics/arrays.ts";
import { counted, formatCompact, formatCount } from "../../../basics/numbers.ts";
import { hasEncoder, predicts, towerOf, withRole } from "../../../model/parts.ts";
import { answerWords } from "../../../model/roles/answers.ts";
import { howPositionsEnter, jobOf, POSITION_ROLES } from "../../../model/roles/tour.ts";
import { answerCount, hasRivals, writes } from "../../../model/task.ts";
import type { Live } from "../../../selection/inspector.ts";
import { MAX_TEMPERATURE, temperature } from "../../../selection/selection.ts";
import { sampling, shown } from "../../../selection/shown.ts";
import { stopped, write, writer } from "../../../selection/writing.ts";
import { Slider } from "../../../widgets/controls/slider.tsx";
import {
  atChance,
  type Chapter,
  followed,
  guesses,
  percent,
  readLook,
  type Tour,
  word,
} from "../chapter.tsx";

export const ANSWER = ["probabilities", "logits"];

export const DrawToken = () =>
  stopped.value === null && (
    <button type="button" class="button" onClick={() => write(1)}>Write a token</button>
  );

const guess: Chapter = {
  number: 1,
  title: (model) => `A machine that ${predicts(model) ? "guesses" : "reads"}`,
  role: [...ANSWER, "stream"],
  says: (model) =>
    `Given some text, ${model.name} ${jobOf(model)}. It is all arithmetic, on ` +
    `${formatCompact(model.counts.parameters)} stored numbers.`,
  reads: async (live, abort) =>
    predicts(live.model) && <>Its best guess is {atChance((await guesses(live, 1, abort))[0])}.</>,
};

const tokens: Chapter = {
  number: 2,
  title: "Text becomes numbers",
  role: "embedding",
  inSource: true,
  block: "first",
  says: ({ sizes }) =>
    `The text is cut into tokens, from a fixed list of ${formatCount(sizes.vocabulary)}. ` +
    `Each looks up its vector, a row of ${formatCount(sizes.channel)} numbers.`,
  reads: (live) => <>The bars show the row of {followed(live)}.</>,
};

export const positions: Chapter = {
  number: 4,
  title: "Order has to be put in",
  role: [...POSITION_ROLES, "embedding"],
  inSource: true,
  block: "first",
  says: (model) => `“Dog bites man” is not “man bites dog”. ${howPositionsEnter(model)}`,
};

export const stream: Chapter = {
  number: 5,
  title: "A stream that collects",
  role: "stream",
  pick: (streams) => streams.find(({ sublayer }) => sublayer),
  inSource: true,
  says: () =>
    "Each vector now flows along a pipe, the residual stream. Every step reads it, and adds to it.",
  reads: (live) => <>So {followed(live)} collects meaning on its way.</>,
};

const queries: Chapter = {
  number: 6,
  title: "Asking the other tokens",
  role: "query",
  inSource: true,
  says: () =>
    "To learn from the others, each token makes three short vectors: a query, a key and a value.",
  reads: (live) => <>The query of {followed(live)} is then matched against the keys.</>,
};

const attention: Chapter = {
  number: 7,
  title: "Paying attention",
  role: "pattern",
  inSource: true,
  says: ({ stacks: [first] }) =>
    `Each token looks ${
      first.causal ? "back" : "around"
    }, and takes most from those that match best.`,
  reads: readLook,
};

/** The expert or the unit that does most for the followed token. */
export async function readStrongest(live: Live, abort: AbortSignal) {
  const row = async (role: string) =>
    (await fetchTensor(live.run, withRole(live, role)!.name, { index: `${live.position}` }, abort))
      .values;
  if (!withRole(live, "router")) {
    const units = await row("units");
    return units.some(Boolean) && (
      <>
        For {followed(live)}, <b>unit {peak(units)}</b> is strongest.
      </>
    );
  }
  const [experts, weights] = await Promise.all(["chosen_experts", "expert_weights"].map(row));
  return (
    <>
      For {followed(live)}, expert <b>{experts[peak(weights)]}</b> counts most.
    </>
  );
}

const mlp: Chapter = {
  number: 8,
  title: "Each token on its own",
  role: ["router", "units"],
  inSource: true,
  says: ({ sizes }) =>
    "Next an MLP works on each token alone. " +
    (withRole(shown.value!, "router")
      ? `Here it is ${counted(sizes.expert, "expert")}, of which a router picks ${sizes.choice}.`
      : `Each of its ${counted(sizes.unit, "unit")} tests the vector for one pattern.`),
  reads: readStrongest,
};

const depth: Chapter = {
  number: 9,
  title: "Block after block",
  role: "stream",
  pick: (streams) => streams.at(-1),
  block: "last",
  says: (model) =>
    `Those steps are one block, and ${hasEncoder(model) ? "the decoder" : model.name} stacks ` +
    `${towerOf(model).blocks}. Each has numbers of its own, and builds on those below.`,
  reads: (live) => (
    <>
      This is {followed(live)} after <b>block {live.block}</b>.
    </>
  ),
};

const logits: Chapter = {
  number: 10,
  title: (model) => `A chance for every ${answerWords(model).entry}`,
  suits: hasRivals,
  role: ANSWER,
  says: (model) =>
    `The last vector scores all ${counted(answerCount(model), answerWords(model).entry)}, ` +
    "and the scores become chances.",
  async reads(live, abort) {
    const { temperature, top_k, top_p } = sampling();
    const setting = top_k || top_p < 1 ? "With the tail cut," : `At temperature ${temperature},`;
    const [first, second] = await guesses(live, 2, abort);
    return (
      <>
        {writes(live.model) ? setting : "Here"} {word(first)} gets {percent(first.probability)} and
        {" "}
        {word(second)} {percent(second.probability)}.
      </>
    );
  },
  Action: () =>
    writes(shown.value!.model) && (
      <Slider label="Temperature" value={temperature} max={MAX_TEMPERATURE} />
    ),
};

const again: Chapter = {
  number: 11,
  title: "And round again",
  suits: writes,
  role: ANSWER,
  says: () =>
    (writer.value.temperature === 0 || writer.value.top_k === 1
      ? "The likeliest token is taken"
      : "One token is drawn by these chances") +
    ", and joins the text. Then it all begins again.",
  reads: async (live, abort) => (
    <>The favourite after {followed(live)} is {atChance((await guesses(live, 1, abort))[0])}.</>
  ),
  Action: DrawToken,
};

export const predicting: Tour = {
  title: "How it predicts",
  about: "From your text to the next word. Start here",
  chapters: [guess, tokens, positions, stream, queries, attention, mlp, depth, logits, again],
};
