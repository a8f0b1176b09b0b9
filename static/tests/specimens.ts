/** For the page's tests: the engine's models, which tests/descriptions.py writes, and a recording. */

import type { ModelDescription } from "../src/api/types.ts";
import type { Options, Recording, Subject } from "../src/features/scene/drawing/subject.ts";
import { chooseColumns, spaceColumns } from "../src/features/scene/plan/columns.ts";
import { loneToken, rowSize } from "../src/model/layers.ts";
import { layersOf, type Place } from "../src/model/plan/towers.ts";
import descriptions from "./descriptions.json" with { type: "json" };

export type Design = keyof typeof descriptions;

/** All but `bare` and `routed` have 4 blocks, 64 channels, 8 heads of 8, and 256 units. */
export const MODELS = descriptions as unknown as Record<Design, ModelDescription>;

export const OPTIONS: Options = {
  part: "attn.pattern",
  firstToken: "thin",
  histogram: "probabilities",
};

export const VIEWPORTS = [[602, 580], [740, 760], [1130, 940]]
  .map(([width, height]) => ({ width, height }));

export const inBlock = (block: number): Place => ({ stack: null, block, sublayer: "attn" });

/** Each head of the last token gives 0.5 to the first token, 0.47 to token 1 + head, and 0.03 to itself. */
export function subjectOf(design: Design, count = 14, block = 2): Subject {
  const model = MODELS[design];
  const layers = layersOf(model, inBlock(block));
  const position = count - 1;
  const attention = { shape: [8, count], values: new Float32Array(8 * count) };
  for (let head = 0; head < 8; head++) {
    for (const [key, weight] of [[0, 0.5], [1 + head, 0.47], [position, 0.03]]) {
      attention.values[head * count + Math.min(key, position)] += weight;
    }
  }
  const positions = chooseColumns(attention, position, 3, 16);
  const counting = (length: number) => (
    {
      values: Float32Array.from({ length }, (_, index) => index),
      step: 1,
      centre: 0,
      range: length,
    }
  );
  const recording: Recording = {
    tokens: Array.from({ length: count }, (_, id) => (
      { id, text: ` t${id}`, bytes: null, character: null, start: id, stop: id + 1 }
    )),
    position,
    head: 3,
    other: null,
    cross: false,
    mask: { window: null },
    sampling: "",
    ranked: { logits: "logits", probabilities: "probs" },
    carried: null,
    effect: null,
    before: null,
    goal: "",
    off: { parts: [], heads: [], units: [], threads: [] },
    ...spaceColumns(positions, count),
    rows: new Map(
      layers.flatMap((layer) =>
        layer.panels.map((panel) => {
          const rows = loneToken(layer, panel, position) === null ? positions.length : 1;
          return [panel.part.name, counting(rowSize(panel.part) * rows)];
        })
      ),
    ),
    stream: new Map(
      layers.flatMap(({ junction }) => junction?.stream ?? []).map((name) => [name, counting(64)]),
    ),
    attention,
    pattern: {
      shape: [8, positions.length, positions.length],
      values: new Float32Array(8 * positions.length ** 2),
    },
    top: Array.from({ length: 12 }, (_, id) => (
      { id, text: `c${id}`, probability: 0.5 ** (id + 1), logit: -80 - id }
    )),
  };
  return { source: {}, model, ...inBlock(block), layers, recording, trace: null };
}
