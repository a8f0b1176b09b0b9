/** Which layers the drawing has, in the order in which the data flows through them. */

import { blockCount, blockName, predicts, type Stack } from "../../../model/parts.ts";
import type { ModelDescription } from "../../../api/types.ts";
import type { Shown } from "../../../selection/shown.ts";
import type { Junction, Layer } from "./layers.ts";
import { onEmbedding, onUnembedding } from "./remarks.ts";
import { lettered, type Shelf, shelfOf } from "./shelf.ts";
import { blockLayers } from "./sublayers.ts";

/** What is opened. */
export type Place = Pick<Shown, "stack" | "block" | "sublayer">;

const tiles = ({ layer }: Shelf, title: string, selects: string) =>
  layer("tokens", title, [selects], { key: "tokens", parts: [], panels: [], selects });

function entrance(shelf: Shelf): Layer[] {
  const { spec, stack, named, layer } = shelf;
  const [embed] = named("embed");
  const first = `${blockName(stack, 0)}.resid_pre`;
  if (!embed) {
    return [
      ...tiles(shelf, "Rows of x", "resid_pre"),
      ...layer("plate", "Input", ["resid_pre"], { junction: { kind: "start", stream: first } }),
    ];
  }
  const waves = named("pos_embed")[0]?.op === "sinusoid";
  return [
    ...tiles(
      shelf,
      stack ? `${stack === "encoder" ? "Source" : "Target"} tokens` : "Tokens",
      "embed",
    ),
    ...layer("plate", "Embedding", ["embed"], {
      junction: { kind: "start", stream: embed.name },
      remarks: onEmbedding(spec),
    }),
    ...layer("norm", waves ? "Sinusoids of position" : "Position table", ["pos_embed"], {
      junction: { kind: "add", stream: first },
    }),
    ...layer("norm", "Position bias", ["pos_bias"], {
      remarks: ["on self-attention’s scores"],
    }),
  ];
}

/** The stream after the last block, where no norm follows it. */
function bareOutput(shelf: Shelf, title: string): Layer[] {
  const part = shelf.tower.findLast(({ block }) => block !== null)!;
  const panels = [{ part, breadth: 1 }];
  const { stack, printed } = shelf;
  // Unless its block is the opened one, a slab stands for it.
  const parts = shelf.named("resid_post").filter((opened) => opened === part);
  const place = { slots: 1, inBlock: false, stack, printed };
  return [{ key: "output", kind: "plate", title, parts, panels, ...place }];
}

function exit(shelf: Shelf, predicting: boolean): Layer[] {
  const { spec, under, named, layer } = shelf;
  const norm = layer("norm", "Final norm", ["ln_final.out"], { parts: under("ln_final.") });
  const rest = predicting
    ? [
      ...layer("norm", "Unembedding", ["logits"], {
        parts: named("logits.uncapped", "logits"),
        remarks: onUnembedding(spec),
      }),
      ...layer("bars", "Likeliest tokens", ["probs"]),
    ]
    : norm.length
    ? []
    : bareOutput(shelf, "Output");
  const [first, ...others] = [...norm, ...rest];
  const junction: Junction = { kind: "end" };
  return [{ ...first, junction }, ...others];
}

/** The tower that is not opened: its tokens, its embedding, its blocks and its output. */
function closedTower(model: ModelDescription, stack: NonNullable<Stack>): Layer[] {
  const shelf = shelfOf(model, stack, null);
  const { layer, under } = shelf;
  const [tower, sequence] = stack === "encoder" ? ["Encoder", "Source"] : ["Decoder", "Target"];
  const normed = layer("plate", `${tower} output`, ["ln_final.out"], { key: "output" });
  const [output] = normed.length ? normed : bareOutput(shelf, `${tower} output`);
  const [slab] = shelf.slab(stack, 0, blockCount(model, stack) - 1);
  return [
    ...tiles(shelf, `${sequence} tokens`, "embed"),
    ...layer("plate", `${sequence} embedding`, ["embed"], { parts: under("embed", "pos_") }),
    { ...slab, title: `${tower} ${slab.title.toLowerCase()}`, junction: undefined },
    {
      ...lettered([output], ["output"])[0],
      parts: under("ln_final.", "logits", "probs"),
      remarks: stack === "decoder" ? ["counted with the unembedding"] : [],
    },
  ].map((one) => ({ ...one, key: `aside.${one.key}`, aside: true }));
}

/** `traced` names the parts that a trace touches. */
export function layersOf(model: ModelDescription, place: Place, traced: string[] = []): Layer[] {
  const { stack, block, sublayer } = place;
  const shelf = shelfOf(model, stack, block);
  return [
    ...stack === "decoder" ? closedTower(model, "encoder") : [],
    ...entrance(shelf),
    ...shelf.slab("earlier", 0, block - 1),
    ...blockLayers(shelf, sublayer, traced),
    ...shelf.slab("later", block + 1, blockCount(model, stack) - 1),
    ...exit(shelf, predicts(model) && stack !== "encoder"),
    ...stack === "encoder" ? closedTower(model, "decoder") : [],
  ];
}
