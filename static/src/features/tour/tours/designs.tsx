/** One chapter for each kind of model. None of them downloads anything. */

import type { ModelDescription } from "../../../api/types.ts";
import { counted } from "../../../basics/numbers.ts";
import { hasEncoder, towerOf, withRole } from "../../../model/parts.ts";
import { arrangementOf, howPositionsEnter, POSITION_ROLES } from "../../../model/roles/tour.ts";
import { writes } from "../../../model/task.ts";
import { firstOf, models, summaryOf } from "../../../selection/catalogue.ts";
import { shown } from "../../../selection/shown.ts";
import { type Chapter, readLook, type Tour } from "../chapter.tsx";
import { SwitchTo } from "../switch.tsx";
import { DrawToken, readStrongest } from "./predicting.tsx";

const called = ({ id, name }: ModelDescription) => id === "textbook" ? "The toy textbook" : name;

const kindOf = (model: ModelDescription) =>
  hasEncoder(model) ? "has both" : `is ${towerOf(model).causal ? "a decoder" : "an encoder"}`;

/** A tour opens no larger model than this, unless it is its family's first. */
const LIGHT_BYTES = 1e9;

/** One of this family that runs without a download. */
const readyIn = (family: string) =>
  models.value.find((own) =>
    own.family === family && own.state === "ready" && (own.download_bytes ?? 0) < LIGHT_BYTES
  );

const visiting = (family: string) => () => (readyIn(family) ?? firstOf(family))?.id;

const family: Chapter = {
  number: 25,
  title: "One idea, many designs",
  role: "pattern",
  says: (model) =>
    "Every transformer stacks the same two steps: attention, then an MLP. " +
    `We start from ${model.name}, and see what other designs change.`,
};

const llama: Chapter = {
  number: 26,
  title: "Llama turns its vectors",
  visits: visiting("Llama"),
  role: [...POSITION_ROLES, "embedding"],
  inSource: true,
  says: (model) =>
    `Designs differ in how they tell the order of tokens. ${howPositionsEnter(model)}`,
};

export const norms: Chapter = {
  number: 15,
  title: "Norm before, or after",
  visits: () => summaryOf("textbook")?.id,
  role: ["norm", "stream"],
  pick: (parts) => parts.find(({ junction }) => junction === "lies_on") ?? parts[0],
  says: (model) =>
    "A norm brings a vector to a standard size. Pre-norm does that to the copy that a step reads, " +
    `and post-norm to the stream itself. ${called(model)} is ${arrangementOf(model)}.`,
};

export const towers: Chapter = {
  number: 16,
  title: "T5 has two towers",
  visits: () => (readyIn("T5") ?? summaryOf("textbook") ?? firstOf("T5"))?.id,
  role: "pattern",
  pick: (patterns) => patterns.at(-1),
  says: (model) =>
    `To translate, an encoder reads and a decoder writes, looking across. ${called(model)} ${
      kindOf(model)
    }.`,
  reads: readLook,
  Action: () => (
    <>
      {shown.value!.stack && writes(shown.value!.model) && <DrawToken />}
      {!readyIn("T5") && <SwitchTo id={firstOf("T5")?.id} />}
    </>
  ),
};

const encoder: Chapter = {
  number: 27,
  title: "BERT only reads",
  visits: visiting("BERT"),
  role: "pattern",
  inSource: true,
  says: (model) =>
    `In an encoder each token looks both ways, and in a decoder only back. ${called(model)} ${
      kindOf(model)
    }.`,
  reads: readLook,
};

const experts: Chapter = {
  number: 28,
  title: "A mixture of experts",
  visits: visiting("Experts"),
  role: ["router", "units"],
  says: (model) =>
    "A mixture has many small MLPs, the experts, and each token uses a few. " +
    (withRole(shown.value!, "router")
      ? `Here a router picks ${model.sizes.choice} of ${model.sizes.expert}.`
      : `${called(model)} has one MLP here, for all.`),
  reads: readStrongest,
};

const home: Chapter = {
  number: 29,
  title: "The same block underneath",
  role: "pattern",
  says: (model) =>
    `Back to ${model.name}, and its ${counted(towerOf(model).blocks, "block")}. ` +
    "In every design, tokens meet in attention and then work alone in an MLP.",
};

export const designs: Tour = {
  title: "Other designs",
  about: "Llama, T5, BERT and experts. It downloads nothing",
  chapters: [family, llama, norms, towers, encoder, experts, home],
};
