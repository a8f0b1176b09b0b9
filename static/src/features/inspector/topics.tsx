/** Which panels a part opens. */

import type { ComponentType } from "preact";
import { findPart, shortName } from "../../model/parts.ts";
import type { PartDescription } from "../../api/types.ts";
import type { Shown } from "../../selection/shown.ts";
import { Alignment } from "./attention/alignment.tsx";
import { EveryHeadPanel } from "./attention/every_head.tsx";
import { Heads } from "./attention/heads.tsx";
import { Looks } from "./attention/looks.tsx";
import { StepsPanel } from "./attention/steps.tsx";
import { ThreadsPanel } from "./attention/threads.tsx";
import * as how from "./how_it_works.ts";
import { byHand, type PanelProps, reachesLogits, wide } from "../../selection/inspector.ts";
import { BUFFER, BufferPanel } from "./topics/buffer.tsx";
import { EmbeddingPanel } from "./topics/embedding.tsx";
import { LogitsPanel, NextToken } from "./topics/logits.tsx";
import { MlpPanel } from "./topics/mlp.tsx";
import { NormPanel } from "./topics/norm.tsx";
import { PositionsPanel } from "./topics/positions.tsx";
import { LensPanel, SizePanel } from "./topics/stream.tsx";
import { ValuesPanel } from "./topics/values.tsx";

interface Tab {
  id: string;
  name: string;
  Panel: ComponentType<PanelProps>;
}

export interface Topic {
  name: string;
  /** The parts that it covers, by short name, unless an earlier topic does. */
  covers: RegExp;
  /** It opens on the first of these that the model has. */
  opens: string[];
  how: how.How;
  /** The first is the one to open on. */
  tabs(part: PartDescription, shown: Shown): Tab[];
}

export function HeadsPanel({ shown }: PanelProps) {
  const { stack, sublayer } = shown;
  // Where there is room, or the words are the point, the selected head is drawn with its words.
  const mapped = sublayer === "cross_attn" || stack === "encoder" || byHand.value;
  return (
    <>
      {mapped && <Alignment shown={shown} />}
      <Heads shown={shown} small={mapped} />
      {(!mapped || wide.value || stack === "encoder") && <Looks shown={shown} />}
      {reachesLogits(shown) && <NextToken shown={shown} brief />}
    </>
  );
}

const only = (id: string, Panel: Tab["Panel"]) => () => [{ id, name: "Numbers", Panel }];
const VALUES = { id: "values", name: "Values", Panel: ValuesPanel };
const STEPS = { id: "steps", name: "Steps", Panel: StepsPanel };

/** The scores and the pattern: a row for each query, and a column for each key. */
export const isPattern = ({ name }: PartDescription) => /\.(scores|pattern)$/.test(name);

function attentionTabs(part: PartDescription, { blocks, sublayer }: Shown): Tab[] {
  const heads = { id: "heads", name: sublayer === "attn" ? "Heads" : "Map", Panel: HeadsPanel };
  if (!isPattern(part)) return [VALUES, STEPS];
  return [
    ...part.op === "scores" ? [STEPS, heads] : [heads, STEPS],
    { id: "threads", name: "Threads", Panel: ThreadsPanel },
    ...blocks > 1 ? [{ id: "grid", name: "All heads", Panel: EveryHeadPanel }] : [],
  ];
}

export const TOPICS: Topic[] = [
  {
    name: "Tokens",
    covers: /^embed/,
    opens: ["embed"],
    how: how.tokens,
    tabs: only("embedding", EmbeddingPanel),
  },
  {
    name: "Positions",
    covers: /^(pos_|rotary|attn\.rot_)/,
    opens: ["pos_embed", "attn.rot_q", "pos_bias"],
    how: how.positions,
    tabs: only("positions", PositionsPanel),
  },
  {
    name: "Norm",
    covers: /^(ln\w+|\w+\.\w_norm)\.(scale|normalized|out)$/,
    opens: ["ln1.out"],
    how: how.norm,
    tabs: only("norm", NormPanel),
  },
  {
    name: "Attention",
    covers: /^(attn|ln1_post\.in)/,
    opens: ["attn.pattern"],
    how: how.attention,
    tabs: attentionTabs,
  },
  {
    name: "Cross",
    covers: /^cross_attn/,
    opens: ["cross_attn.pattern"],
    how: how.crossAttention,
    tabs: attentionTabs,
  },
  {
    name: "MLP",
    covers: /^(mlp|ln2_post\.in)/,
    opens: ["mlp.post"],
    how: how.mlp,
    tabs: (part) => part.axes.includes("unit") ? only("mlp", MlpPanel)() : [VALUES],
  },
  {
    name: "Stream",
    covers: /^resid|\.in$/,
    opens: ["resid_post"],
    how: how.stream,
    tabs: (_, shown) => [
      { id: "size", name: "Size", Panel: SizePanel },
      ...reachesLogits(shown) ? [{ id: "lens", name: "Logit lens", Panel: LensPanel }] : [],
      VALUES,
    ],
  },
  {
    name: "Logits",
    covers: /^(logits|probs|ln_final\.scaled)/,
    opens: ["logits"],
    how: how.logits,
    tabs: (part) => part.axes.includes("vocabulary") ? only("logits", LogitsPanel)() : [VALUES],
  },
];

export const topicOf = (part: { name: string }) =>
  TOPICS.find(({ covers }) => covers.test(shortName(part.name)))!;

/** Where a topic opens, if the model has it: in the shown tower, or else in the decoder. */
export function opening({ model, stack, block }: Shown, { opens }: Topic) {
  const places = opens.flatMap((name) => [
    findPart(model, stack, block, name),
    findPart(model, "decoder", Math.min(block, model.spec.blocks - 1), name),
  ]);
  return places.find(Boolean);
}

export const topicsOf = (shown: Shown) => TOPICS.filter((topic) => opening(shown, topic));

export function tabsOf(part: PartDescription, shown: Shown): Tab[] {
  const buffer = { id: BUFFER, name: "Buffer", Panel: BufferPanel };
  return [...topicOf(part).tabs(part, shown), ...shown.model.buffer.length ? [buffer] : []];
}
