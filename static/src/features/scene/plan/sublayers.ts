/** The layers of the opened block, read from the parts that the server describes. */

import { shortName } from "../../../model/parts.ts";
import type { Sublayer } from "../../../selection/shown.ts";
import type { Junction, Layer } from "./layers.ts";
import { onRotary, onScores } from "./remarks.ts";
import { lettered, type Shelf } from "./shelf.ts";

const grouped = (group: Layer["group"], layers: Layer[]) =>
  layers.map((one): Layer => ({ ...one, group }));

/** Cross-attention's keys and values are made from the source, so they stand on the encoder. */
function projections({ layer }: Shelf, name: Sublayer): Layer[] {
  const [q, k, v] = [..."qkv"].map((letter) => `${name}.${letter}`);
  if (name === "attn") return lettered(layer("heads", "Query, key, value", [q, k, v]), [..."QKV"]);
  const aside = { aside: true, stack: "encoder" as const };
  const remarks = ["from the encoder’s output"];
  return [
    ...lettered(layer("heads", "Query", [q]), ["Q"]),
    ...lettered(layer("heads", "Key, value", [k, v], { ...aside, remarks }), [..."KV"]),
    ...layer("source", "Source", [k], { ...aside, key: "source", parts: [], panels: [] }),
  ];
}

/** The heads' mixes have a plate only if they are among the `traced` parts. */
function attention(shelf: Shelf, name: Sublayer, write: string, traced: string[]): Layer[] {
  const { spec, named, under, layer } = shelf;
  const its = (...names: string[]) => names.map((one) => `${name}.${one}`);
  const mixes = named(...its("z", "result")).some((part) => traced.includes(part.name));
  const [cross, [{ mask }]] = [name === "cross_attn", named(...its("pattern"))];
  const norms = layer("heads", "Norms on Q and K", its("q_norm.out", "k_norm.out"), {
    slots: 3,
    parts: under(...its("q_norm.", "k_norm.")),
  });
  const turns = layer("heads", "Rotary positions", its("rot_q", "rot_k"), {
    slots: 3,
    remarks: onRotary(spec),
  });
  return [
    ...projections(shelf, name),
    ...lettered(norms, ["Q", "K"]),
    ...lettered(turns, ["Q′", "K′"]),
    ...layer("attention", "Attention weights", its("pattern"), {
      parts: named(...its("scores", "pattern", ...mixes ? [] : ["z"])),
      remarks: onScores(spec, cross ? undefined : mask),
    }),
    ...mixes ? layer("plate", "Each head’s mix", its("z")) : [],
    ...layer("plate", "Output projection", [write], { parts: named(...its("result"), write) }),
  ];
}

function mlp({ named, under, layer, printed }: Shelf, write: string): Layer[] {
  const inputs = named("mlp.post")[0].reads.map(shortName);
  const widening = { parts: under("mlp.").filter(({ name }) => !name.endsWith(".post")) };
  // Pins would hide the printed numbers.
  const [gated, units] = [inputs.length > 1, printed ? "plate" as const : "pins" as const];
  return grouped("MLP", [
    ...gated
      ? lettered(layer(units, "Gate and up", inputs, widening), ["gate", "up"])
      : layer("plate", "Up projection", inputs, widening),
    ...layer(units, gated ? "MLP units: gate × up" : "MLP units", ["mlp.post"]),
    ...layer("plate", "Down projection", [write]),
  ]);
}

/** A sub-layer with its norms, joined to the pipe. `inner` is given the name of its raw output. */
function residual(
  { named, under, layer }: Shelf,
  [norm, write, after]: string[],
  inner: (write: string) => Layer[],
): Layer[] {
  const [[sum], [raw], [next]] = [`${norm}.in`, `${norm}_post.in`, after].map((one) => named(one));
  const normed = (junction: Junction, title = "Norm") =>
    layer("norm", title, [`${norm}.out`], {
      parts: under(`${norm}.`).filter((part) => part !== sum),
      junction,
    });
  const layers = [
    ...inner(raw ? shortName(raw.name) : write),
    ...raw
      ? layer("norm", "Norm of its output", [write], {
        parts: [...under(`${norm}_post.`).filter((part) => part !== raw), ...named(write)],
      })
      : [],
  ];
  const last = layers.at(-1)!;
  // In a parallel block, attention has no addition of its own.
  last.junction = next ? { kind: "add", stream: (sum ?? next).name } : { kind: "bypass" };
  if (!next) last.remarks = ["added with the MLP’s output"];
  if (!sum) return [...normed({ kind: "read" }), ...layers];
  layers[0].junction ??= { kind: "read" };
  return [...layers, ...normed({ kind: "norm", stream: next.name }, "Norm of the sum")];
}

/** Of a decoder's two attentions, the one that is not `opened` is a single plate. */
export function blockLayers(shelf: Shelf, opened: Sublayer, traced: string[]): Layer[] {
  const both = shelf.named("cross_attn.pattern").length > 0;
  const attend = (name: Sublayer, title: NonNullable<Layer["group"]>) => (write: string) =>
    name === opened
      ? grouped(title, attention(shelf, name, write, traced))
      : shelf.layer("plate", title, [write], {
        parts: [...shelf.under(`${name}.`), ...shelf.named(write)],
        selects: `${name}.pattern`,
        remarks: ["folded: click to open"],
      });
  const own = attend("attn", both ? "Self-attention" : "Attention");
  const cross = attend("cross_attn", "Cross-attention");
  return [
    ...residual(shelf, ["ln1", "attn_out", "resid_mid"], own),
    ...both ? residual(shelf, ["ln_cross", "cross_attn_out", "resid_cross"], cross) : [],
    ...residual(shelf, ["ln2", "mlp_out", "resid_post"], (write) => mlp(shelf, write)),
  ];
}
