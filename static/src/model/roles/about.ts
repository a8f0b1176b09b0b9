/** A whole part in words, and the parts of each topic. */

import type { ModelDescription, PartDescription } from "../../api/types.ts";
import { findPart, partsAt, type Place, towerOf } from "../parts.ts";
import { said, type Topic } from "./entry.ts";
import { isKnown, roleOf, subjectOf, topicOf, TOPICS } from "./table.ts";

export function about(model: ModelDescription, part: PartDescription) {
  const [role, subject] = [roleOf(part), subjectOf(model, part)];
  return {
    title: said(role.title ?? false, subject) || part.title,
    sentence: said(role.sentence, subject),
    formula: said(role.formula, subject),
    // A topic's steps leave out a part that the table does not know.
    how: isKnown(part) ? said(role.how ?? topicOf(model, part).how, subject) : [],
  };
}

export const partsOf = ({ model, stack, block }: Place, topic: Topic) =>
  partsAt(model, stack, block).filter((part) => topicOf(model, part) === topic);

/** The part that a topic opens on, if it has any here. */
export function opening(place: Place, topic: Topic): PartDescription | undefined {
  const parts = partsOf(place, topic);
  return parts.filter(({ role }) => topic.opens.includes(role)).at(topic.opensLast ? -1 : 0) ??
    parts[0];
}

/** The part with this short name in this tower, or else what stands for it in this design. */
export function partOrKin(place: Place, short: string): PartDescription | undefined {
  const { model, stack, block } = place;
  const topic = TOPICS.find(({ kin }) => kin?.test(short));
  // The logits are in no stack, and stand on the last.
  return [findPart(model, stack, block, short), topic && opening(place, topic)]
    .find((part) => part && (part.stack ?? towerOf(model).name) === stack);
}
