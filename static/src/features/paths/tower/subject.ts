/** From what is on show to what the layout needs: places, levels and words. */

import type { Schemas } from "../../../api/types.ts";
import { sum } from "../../../basics/arrays.ts";
import { capitalised, shortWord } from "../../../basics/visible.ts";
import { type Stack, sublayerName } from "../../../model/parts.ts";
import { mlpNoun } from "../../../model/roles/mixture.ts";
import type { Role } from "../../../selection/inspector.ts";
import type { Picture } from "../../../selection/paths/picture.ts";
import {
  cellOf,
  keyOf,
  type Mlp,
  strength,
  type Thread,
} from "../../../selection/paths/threads.ts";
import {
  crosses,
  effectWords,
  headNumber,
  looker,
  looksInSource,
  pairWords,
  threadWords,
} from "../../../selection/paths/words.ts";
import { opposes } from "../../../selection/paths/sentences.ts";
import { headColour } from "../../../basics/colour.ts";
import { formatPercent, formatValue, signed } from "../../../basics/numbers.ts";
import { roleOf } from "../../../widgets/data/head_roles.ts";
import type { Subject } from "./bundles.ts";
import type { Phrase } from "./lettering.ts";

const MOST_LETTERS = 13;
/** The roles that say something of a thread between two tokens. */
const TAGS: Partial<Record<Role, string>> = {
  previous: "previous token",
  duplicate: "duplicate",
  induction: "induction",
};

export const idOf = (own: Thread | Mlp) =>
  "head" in own ? keyOf(cellOf(own)) : `${own.name}*${own.token}`;

/** By its effect's sign. One that has only a weight has its head's colour, as in the block. */
export const paintOf = ({ shown }: Picture, own: Thread | Mlp) =>
  own.effect === null
    ? headColour((own as Thread).head, shown.model.sizes.head)
    : own.effect < 0
    ? "negative"
    : "positive";

export const drawnThreads = ({ threads, links }: Picture) => [...threads, ...links];

export const levelOf = ({ shown: { model } }: Picture, stack: Stack, block: number) =>
  block +
  sum(
    model.stacks.slice(
      0,
      model.stacks.findIndex(({ name }) => name === stack),
    ).map(({ blocks }) => blocks),
  );

/** What the pointer and a screen reader are told, with more digits than a label has. */
export function exactly({ shown: { model, run } }: Picture, own: Thread | Mlp): string {
  const { effect, measured } = own;
  const value = effect !== null &&
    `${measured ? "Measured" : "Estimated"} effect ${signed(effect, formatValue)}`;
  const said = "head" in own
    ? [
      `Head ${headNumber(own)}`,
      threadWords(run, own),
      own.weight !== null && `Weight ${formatValue(own.weight)}`,
    ]
    : [
      `The ${mlpNoun({ ...own, model })} of ${own.stack ?? ""} block ${own.block}, at ${
        looker(run, own)
      }`.replace("  ", " "),
    ];
  return [...said, value].filter(Boolean).join(". ");
}

export function subjectOf(picture: Picture, roles?: Schemas["HeadRoles"]): Subject {
  const { answer, shown: { model, run }, mlps, path, selected, plain } = picture;
  const threads = drawnThreads(picture);
  const placeOf = (at: number, inSource: boolean) => at + (inSource ? 0 : run.source.length);

  function tagOf(thread: Thread): string | undefined {
    if (thread.parked) return "parked";
    const attention = sublayerName(model.parts.find(({ name }) => name === thread.name)!);
    const role = roles && !crosses(thread) &&
      roleOf(roles, model.attentions.indexOf(attention), thread.head);
    return role ? TAGS[role] : undefined;
  }

  function numbers(thread: Thread): Phrase {
    const value = answer.mode === "effect"
      ? effectWords(thread)
      : formatPercent(strength(thread), 0);
    return [
      {
        text: headNumber(thread),
        paint: thread === selected ? "selection" : "text-2",
        strong: thread === selected,
      },
      {
        text: value,
        paint: answer.mode === "effect" ? paintOf(picture, thread) : "text",
        strong: thread.measured || answer.mode !== "effect",
      },
    ];
  }

  const opposing = !plain &&
    threads.find((thread) => thread.effect! < 0 && opposes(picture, thread));
  const remark = (thread: Thread) => ({
    text: `${headNumber(thread)} looks at “${pairWords(answer)[0]}”, yet holds it back`,
    paint: "negative",
  });

  return {
    towers: model.stacks.map(({ blocks, is_source }) => ({
      blocks,
      words: (is_source ? run.source : run.tokens).map(({ text, character }) =>
        shortWord(character ?? text, MOST_LETTERS)
      ),
    })),
    followed: placeOf(answer.position, false),
    threads: threads.map((thread) => {
      const step = path.find((each) => each.thread === thread);
      const told = step
        ? [{ text: step.sentence, paint: "text", number: plain ? 0 : step.number }]
        : [];
      return {
        key: idOf(thread),
        level: levelOf(picture, thread.stack, thread.block),
        from: placeOf(thread.source, looksInSource(thread)),
        to: placeOf(thread.token, thread.stack === "encoder"),
        value: thread.effect ?? strength(thread),
        words: plain ? [] : numbers(thread),
        tag: tagOf(thread),
        named: !!step || thread === opposing,
        told: thread === opposing ? [...told, remark(thread)] : told,
      };
    }),
    mlps: mlps.map((mlp) => ({
      key: idOf(mlp),
      level: levelOf(picture, mlp.stack, mlp.block),
      to: placeOf(mlp.token, mlp.stack === "encoder"),
      value: mlp.effect!,
      words: [{ text: capitalised(mlpNoun({ ...mlp, model })), paint: "text-2" }, {
        text: effectWords(mlp),
        paint: paintOf(picture, mlp),
        strong: mlp.measured,
      }],
    })),
  };
}
