/** Made-up models and recordings, for the scene's tests. */

import type { ModelDescription, PartDescription, Spec } from "../../api/types.ts";
import type { Options, Recording, Subject } from "./drawing/subject.ts";
import { chooseColumns, spaceColumns } from "./plan/columns.ts";
import { loneToken, rowSize } from "../../model/plan/layers.ts";
import { layersOf, type Place } from "../../model/plan/towers.ts";

export const OPTIONS: Options = {
  part: "attn.pattern",
  firstToken: "thin",
  histogram: "probabilities",
};

export const VIEWPORTS = [[602, 580], [740, 760], [1130, 940]]
  .map(([width, height]) => ({ width, height }));

export const inBlock = (block: number): Place => ({ stack: null, block, sublayer: "attn" });

const AXES = [["channel"], ["head", "head_channel"]];

/** `modern` has rotary positions, grouped-query attention and a gated MLP. No part has a bias. */
export function modelOf(modern: boolean): ModelDescription {
  const [width, heads, kv_heads, units, vocabulary] = [64, 8, modern ? 2 : 8, 256, 1000];
  const parts: PartDescription[] = [];
  function add(block: number | null, name: string, shape: number[], parameters = 0, rest = {}) {
    parts.push({
      name: block === null ? name : `blocks.${block}.${name}`,
      op: "linear",
      stack: null,
      on_source: false,
      mask: { window: null },
      block,
      reads: [],
      weights: [],
      axes: ["token", ...AXES[shape.length - 1] ?? []],
      shape: [null, ...shape],
      parameters,
      flops: 0,
      ...rest,
    });
  }
  add(null, "embed", [width], vocabulary * width);
  if (!modern) add(null, "pos_embed", [width], 512 * width);
  for (let block = 0; block < 4; block++) {
    add(block, "ln1.out", [width], width);
    add(block, "attn.q", [heads, 8], width * width);
    for (const name of ["attn.k", "attn.v"]) add(block, name, [kv_heads, 8], width * kv_heads * 8);
    if (modern) add(block, "attn.rot_q", [heads, 8]);
    if (modern) add(block, "attn.rot_k", [kv_heads, 8]);
    add(block, "attn.pattern", [], 0, {
      shape: [heads, null, null],
      axes: ["head", "token", "key"],
    });
    add(block, "attn.z", [heads, 8]);
    add(block, "attn_out", [width], width * width);
    add(block, "resid_mid", [width]);
    add(block, "ln2.out", [width], width);
    add(block, "mlp.pre", [units], width * units);
    if (modern) add(block, "mlp.pre_linear", [units], width * units);
    if (modern) add(block, "mlp.gate", [units], 0, { op: "activation" });
    const reads = (modern ? ["gate", "pre_linear"] : ["pre"])
      .map((name) => `blocks.${block}.mlp.${name}`);
    add(block, "mlp.post", [units], 0, { reads, op: modern ? "multiply" : "activation" });
    add(block, "mlp_out", [width], width * units);
    add(block, "resid_post", [width]);
  }
  add(null, "ln_final.out", [width], width);
  add(null, "logits", [vocabulary], 0, {
    axes: ["token", "vocabulary"],
    weights: [{ name: "embed.weight", shape: [vocabulary, width] }],
  });
  add(null, "probs", [vocabulary]);
  const spec = { width, heads, kv_heads, units, vocabulary, blocks: 4, context: 512 } as Spec;
  return { spec, parts } as ModelDescription;
}

/** Two of the plain model, the second with cross-attention. With `post`, norms follow the sums. */
export function towersOf(post: boolean): ModelDescription {
  const { spec, parts } = modelOf(false);
  const crossed = (name: string) =>
    name.replace(".attn", ".cross_attn").replace("ln1", "ln_cross").replace("_mid", "_cross");
  const tower = (stack: "encoder" | "decoder") =>
    parts.filter(({ name }) => stack === "decoder" || !/^(logits|probs)/.test(name))
      .filter(({ name }) => !post || !name.startsWith("ln_final"))
      .flatMap((part) =>
        post && /ln\d\.out/.test(part.name)
          ? [{ ...part, name: part.name.replace(".out", ".in"), parameters: 0 }, part]
          : [part]
      )
      .flatMap((part) =>
        stack === "decoder" && crossed(part.name) !== part.name
          ? [part, {
            ...part,
            name: crossed(part.name),
            mask: null,
            axes: part.axes.map((axis) => axis.replace("key", "source")),
          }]
          : [part]
      )
      .map((part) =>
        /^(logits|probs)/.test(part.name) ? part : {
          ...part,
          stack,
          name: `${stack}.${part.name}`,
          reads: part.reads.map((name) => `${stack}.${name}`),
          on_source: stack === "encoder" || /cross_attn\.[kv]/.test(part.name),
          mask: stack === "encoder" ? null : part.mask,
        }
      );
  const both = [...tower("encoder"), ...tower("decoder")];
  return { spec: { ...spec, encoder_blocks: 4 }, parts: both } as ModelDescription;
}

/** Each head of the last token gives 0.5 to the first token, 0.47 to token 1 + head, and 0.03 to itself. */
export function subjectOf(modern: boolean, count = 14, block = 2): Subject {
  const model = modelOf(modern);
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
