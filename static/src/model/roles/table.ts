/** The table of roles: all that the page says of a part in words. */

import type { ModelDescription, PartDescription } from "../../api/types.ts";
import { stepOf, sublayerOf } from "../parts.ts";
import * as attention from "./attention.ts";
import { type Role, said, type Subject, type Topic } from "./entry.ts";
import * as experts from "./experts.ts";
import * as mlp from "./mlp.ts";
import * as norms from "./norms.ts";
import { product, sentences } from "./notation.ts";
import * as positions from "./positions.ts";
import * as head from "./prediction_head.ts";
import * as stream from "./stream.ts";
import * as types from "./token_types.ts";
import * as vocabulary from "./vocabulary.ts";

const ROLES: Record<string, Role> = {
  ...vocabulary.ROLES,
  ...types.ROLES,
  ...head.ROLES,
  ...positions.ROLES,
  ...norms.ROLES,
  ...attention.ROLES,
  ...mlp.ROLES,
  ...experts.ROLES,
  ...stream.ROLES,
};

const OTHER: Topic = { name: "Other", opens: [], how: [] };

export const TOPICS = [
  vocabulary.TOKENS,
  positions.POSITIONS,
  types.START,
  norms.NORM,
  attention.ATTENTION,
  attention.CROSS,
  mlp.MLP,
  stream.STREAM,
  head.HEAD,
  vocabulary.LOGITS,
  OTHER,
];

const OF_SUBLAYER: Record<string, Topic> = {
  attention: attention.ATTENTION,
  cross_attention: attention.CROSS,
  mlp: mlp.MLP,
};

export function subjectOf(model: ModelDescription, part: PartDescription): Subject {
  const [step, sublayer] = [stepOf(model, part).role, sublayerOf(model, part)?.role];
  return { model, spec: model.spec, part, step, sublayer, cross: sublayer === "cross_attention" };
}

const inputs = ({ model, part }: Subject) =>
  part.reads.flatMap((name) => model.parts.find((own) => own.name === name) ?? []);

/** For a role that the table lacks: only what the description says. */
const PLAIN: Role = {
  sentence(subject) {
    const { weights, junction } = subject.part;
    const read = inputs(subject).map(({ title, short }) => `${title} (${short})`);
    if (weights.length) read.push("its weights");
    return sentences(
      read.length && `It is computed from ${new Intl.ListFormat("en-GB").format(read)}.`,
      junction === "adds" && "It is added to the stream.",
    );
  },
  formula(subject) {
    const { model, part } = subject;
    const read = inputs(subject).map((own) => said(roleOf(own).noun, subjectOf(model, own)));
    if (part.op === "linear") return [product(part, read[0])];
    return [`${part.op.replaceAll("_", " ")} ( ${read.join(" , ")} )`];
  },
  noun: ({ part }) => part.title.replace(/^\p{Lu}(?!\p{Lu})/u, (own) => own.toLowerCase()),
};

export const isKnown = ({ role }: PartDescription) => role in ROLES;
export const roleOf = ({ role }: PartDescription): Role => ROLES[role] ?? PLAIN;

export const topicOf = (model: ModelDescription, part: PartDescription) =>
  roleOf(part).topic ?? OF_SUBLAYER[sublayerOf(model, part)?.role!] ?? OTHER;
