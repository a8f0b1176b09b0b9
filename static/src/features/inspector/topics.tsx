/** Which panels a part opens. */

import type { ComponentType } from "preact";
import type { PartDescription } from "../../api/types.ts";
import { isKnown, topicOf } from "../../model/roles/table.ts";
import type { Shown } from "../../selection/shown.ts";
import { Alignment } from "./attention/alignment.tsx";
import { CachePanel } from "./attention/cache.tsx";
import { Composition } from "./attention/composition.tsx";
import { EveryHeadPanel } from "./attention/every_head.tsx";
import { Heads } from "./attention/heads.tsx";
import { Looks } from "./attention/looks.tsx";
import { StepsPanel } from "./attention/steps.tsx";
import { ThreadsPanel } from "./attention/threads.tsx";
import { byHand, type PanelProps, wide } from "../../selection/inspector.ts";
import { CACHE_TAB } from "../../selection/kv_cache.ts";
import { isUnitAxis, routerIn } from "../../model/roles/mixture.ts";
import { HeadExamples } from "./examples/head.tsx";
import { UnitExamples } from "./examples/unit.tsx";
import { RoutingPanel } from "./experts/routing.tsx";
import { ExpertPanel } from "./experts/units.tsx";
import { BUFFER, BufferPanel } from "./topics/buffer.tsx";
import { EmbeddingPanel } from "./topics/embedding.tsx";
import { Answer, LogitsPanel } from "./topics/logits.tsx";
import { MlpPanel } from "./topics/mlp.tsx";
import { NormPanel } from "./topics/norm.tsx";
import { PositionsPanel } from "./topics/positions.tsx";
import { LensPanel, SizePanel } from "./topics/stream.tsx";
import { ValuesPanel } from "./topics/values.tsx";
import { MeaningsPanel } from "./words/meanings.tsx";
import { PiecesPanel } from "./words/pieces.tsx";
import { isAnswerAxis, isBare } from "../../model/task.ts";
import { isPlainSum, predicts } from "../../model/parts.ts";
import { PREDICTS_NOTHING } from "../../model/roles/answers.ts";

type Tab = [id: string, name: string, Panel: ComponentType<PanelProps>];

export function HeadsPanel({ shown }: PanelProps) {
  const { model, cross, tower } = shown;
  // Where there is room, or the words are the point, the selected head is drawn with its words.
  const mapped = cross || tower.is_source || byHand.value;
  return (
    <>
      {mapped && <Alignment shown={shown} />}
      <Heads shown={shown} small={mapped} />
      {(!mapped || wide.value || tower.is_source) && <Looks shown={shown} />}
      {tower.predicts && <Answer shown={shown} brief />}
      {!predicts(model) && !isBare(model) && <p class="section footnote">{PREDICTS_NOTHING}</p>}
    </>
  );
}

const AllHeadsPanel = ({ shown, ...rest }: PanelProps) => (
  <>
    <EveryHeadPanel shown={shown} {...rest} />
    {isPlainSum(shown.model) && <Composition shown={shown} />}
  </>
);

const VALUES: Tab = ["values", "Values", ValuesPanel];
const STEPS: Tab = ["steps", "Steps", StepsPanel];
const CACHE: Tab = [CACHE_TAB, "KV cache", CachePanel];
const WORDS: Tab[] = [["pieces", "Pieces", PiecesPanel], ["meanings", "Map", MeaningsPanel]];

/** A survey has neither a block alone, nor a decoder that needs a source. */
const ifSurveyed = ({ model, tower }: Shown, tab: Tab) =>
  isBare(model) || tower.has_source ? [] : [tab];

/** The scores and the pattern: a row for each query, and a column for each key. */
export const isPattern = ({ role }: PartDescription) => role === "scores" || role === "pattern";

function attentionTabs(part: PartDescription, shown: Shown): Tab[] {
  const { blocks, cross } = shown;
  if (!isPattern(part)) return [VALUES, STEPS, CACHE];
  const heads: Tab = ["heads", cross ? "Map" : "Heads", HeadsPanel];
  return [
    ...part.role === "scores" ? [STEPS, heads] : [heads, STEPS],
    ["threads", "Threads", ThreadsPanel],
    ...blocks > 1 ? [["grid", "All heads", AllHeadsPanel] as Tab] : [],
    ...ifSurveyed(shown, ["head-examples", "Survey", HeadExamples]),
  ];
}

function mlpTabs({ axes }: PartDescription, shown: Shown): Tab[] {
  const ofUnits = isUnitAxis(axes.at(-1)!);
  const examples = ofUnits ? ifSurveyed(shown, ["unit-examples", "Survey", UnitExamples]) : [];
  if (!routerIn(shown)) return [ofUnits ? ["mlp", "Numbers", MlpPanel] : VALUES, ...examples];
  const routing: Tab = ["routing", "Routing", RoutingPanel];
  const inExperts = axes.includes("choice") && axes.at(-1) !== "choice";
  return inExperts ? [["mlp", "One expert", ExpertPanel], routing, ...examples] : [routing, VALUES];
}

/** By topic. The first is the one to open on. */
const TABS: Record<string, (part: PartDescription, shown: Shown) => Tab[]> = {
  Tokens: (_, { model }) => [
    ["embedding", "Numbers", EmbeddingPanel],
    ...isBare(model) ? [] : WORDS,
  ],
  Positions: () => [["positions", "Numbers", PositionsPanel]],
  Norm: () => [["norm", "Numbers", NormPanel]],
  Attention: attentionTabs,
  Cross: attentionTabs,
  MLP: mlpTabs,
  Stream: (_, { tower }) => [
    ["size", "Size", SizePanel],
    ...tower.predicts ? [["lens", "Logit lens", LensPanel] as Tab] : [],
    VALUES,
  ],
  Logits: ({ axes }) => [axes.some(isAnswerAxis) ? ["logits", "Numbers", LogitsPanel] : VALUES],
};

export function tabsOf(part: PartDescription, shown: Shown): Tab[] {
  const own = isKnown(part) && TABS[topicOf(shown.model, part).name]?.(part, shown) || [VALUES];
  return shown.model.buffer.length ? [...own, [BUFFER, "Buffer", BufferPanel]] : own;
}
