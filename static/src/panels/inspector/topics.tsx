/** Which panels a part opens. */

import type { ComponentType } from "preact";
import { shortName } from "../../api/parts.ts";
import type { PartDescription } from "../../api/types.ts";
import { EveryHeadPanel } from "./attention/every_head.tsx";
import { Heads } from "./attention/heads.tsx";
import { Looks } from "./attention/looks.tsx";
import { StepsPanel } from "./attention/steps.tsx";
import { ThreadsPanel } from "./attention/threads.tsx";
import * as lessons from "./lessons.ts";
import type { PanelProps } from "./state.ts";
import { EmbeddingPanel } from "./topics/embedding.tsx";
import { LogitsPanel, NextToken } from "./topics/logits.tsx";
import { MlpPanel } from "./topics/mlp.tsx";
import { NormPanel } from "./topics/norm.tsx";
import { PositionsPanel } from "./topics/positions.tsx";
import { LensPanel, SizePanel } from "./topics/stream.tsx";
import { ValuesPanel } from "./topics/values.tsx";

export interface Tab {
  id: string;
  name: string;
  Panel: ComponentType<PanelProps>;
}

export interface Topic {
  name: string;
  /** The parts that it covers, by short name. */
  covers: RegExp;
  /** It opens on the first of these that the model has. */
  opens: string[];
  lesson: lessons.Lesson;
  /** The first is the one to open on. */
  tabs(part: PartDescription): Tab[];
}

export const ATTENTION = "attn.pattern";

export function HeadsPanel({ shown }: PanelProps) {
  return (
    <>
      <Heads shown={shown} />
      <Looks shown={shown} />
      <NextToken shown={shown} brief />
    </>
  );
}

const only = (id: string, Panel: Tab["Panel"]) => () => [{ id, name: id, Panel }];
const VALUES = { id: "values", name: "Values", Panel: ValuesPanel };
const STEPS = { id: "steps", name: "Steps", Panel: StepsPanel };

function attentionTabs(part: PartDescription): Tab[] {
  const heads = { id: "heads", name: "Heads", Panel: HeadsPanel };
  if (!part.axes.includes("key")) return [VALUES, STEPS];
  return [
    ...part.op === "scores" ? [STEPS, heads] : [heads, STEPS],
    { id: "threads", name: "Threads", Panel: ThreadsPanel },
    { id: "grid", name: "All heads", Panel: EveryHeadPanel },
  ];
}

export const TOPICS: Topic[] = [
  {
    name: "Tokens",
    covers: /^embed/,
    opens: ["embed"],
    lesson: lessons.tokens,
    tabs: only("embedding", EmbeddingPanel),
  },
  {
    name: "Positions",
    covers: /^(pos_|rotary|attn\.rot_)/,
    opens: ["pos_embed", "attn.rot_q"],
    lesson: lessons.positions,
    tabs: only("positions", PositionsPanel),
  },
  {
    name: "Norm",
    covers: /^ln/,
    opens: ["ln1.out"],
    lesson: lessons.norm,
    tabs: only("norm", NormPanel),
  },
  {
    name: "Attention",
    covers: /^attn/,
    opens: [ATTENTION],
    lesson: lessons.attention,
    tabs: attentionTabs,
  },
  {
    name: "MLP",
    covers: /^mlp/,
    opens: ["mlp.post"],
    lesson: lessons.mlp,
    tabs: (part) => part.axes.includes("unit") ? only("mlp", MlpPanel)() : [VALUES],
  },
  {
    name: "Stream",
    covers: /^resid/,
    opens: ["resid_post"],
    lesson: lessons.stream,
    tabs: () => [
      { id: "size", name: "Size", Panel: SizePanel },
      { id: "lens", name: "Logit lens", Panel: LensPanel },
      VALUES,
    ],
  },
  {
    name: "Logits",
    covers: /^(logits|probs)/,
    opens: ["logits"],
    lesson: lessons.logits,
    tabs: only("logits", LogitsPanel),
  },
];

export const topicOf = (part: { name: string }) =>
  TOPICS.find(({ covers }) => covers.test(shortName(part.name)))!;
