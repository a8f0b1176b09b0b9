import { deepEqual } from "node:assert/strict";
import { MODELS } from "../../../tests/specimens.ts";
import { asRecipe, type Edit, keptInPlace, switchedOff } from "./edit.ts";
import { blame } from "./fitting.ts";
import { editList, spelled } from "./link.ts";
import { entries } from "./words.ts";

Deno.test("a link's edits are spelled as the manual says", () => {
  const text = "zero blocks.9.attn.z :,6;scale embed -1 value:-0.5 length:14;" +
    'steer blocks.2.resid_pre value:2 source:"a; \\"b\\" c:1\\n" baseline:""';
  const edits: Edit[] = [
    { kind: "zero", name: "blocks.9.attn.z", index: ":,6" },
    { kind: "scale", name: "embed", index: "-1", value: -0.5, length: 14 },
    {
      kind: "steer",
      name: "blocks.2.resid_pre",
      index: "",
      value: 2,
      source: 'a; "b" c:1\n',
      baseline: "",
    },
  ];
  deepEqual(editList.parse(text), edits);
  deepEqual(spelled(edits), text);
});

Deno.test("a list that cannot be read whole is not read at all", () => {
  const rest = ["burn embed", "zero", "zero embed 1 2", "add embed value:x", "add embed by:1"];
  for (const text of [...rest, 'add embed value:"1"', "add embed value:1e999"]) {
    deepEqual(editList.parse(`zero embed;${text}`), undefined, text);
  }
});

Deno.test("an edit from the end has a length only while the text is longer than that", () => {
  const [fixed, last]: Edit[] = ["3", "-1"].map((index) => ({ kind: "zero", name: "e", index }));
  const grown = keptInPlace(keptInPlace([fixed, last], 5, 6), 6, 7);
  deepEqual(grown, [fixed, { ...last, length: 5 }]);
  deepEqual(keptInPlace(grown, 7, 5), [fixed, last]);
});

const wordsFor = (design: keyof typeof MODELS, link: string) =>
  entries(MODELS[design], editList.parse(link)!, { tokens: [], source: [] })
    .map(({ words }) => words);

Deno.test("edits are named in plain words where they have a name", () => {
  const link = "zero blocks.3.attn_out;zero blocks.3.mlp_out;zero blocks.2.attn_out;" +
    "zero blocks.40.mlp.post :,7;scale blocks.1.attn.z 2,0 value:-1;zero blocks.1.attn.z :,0:2;" +
    "zero blocks.0.resid_pre 1;zero blocks.0.resid_post;zero blocks.0.mlp.ballot :,1";
  for (const design of ["plain", "sandwich", "parallel", "routed"] as const) {
    deepEqual(wordsFor(design, link), [
      "Switch off block 3",
      "Switch off block 2's attention",
      "Switch off unit 7 of block 40",
      "Scale head 1.0 at position 2 by −1",
      "Zero blocks.1.attn.z[:,0:2]",
      "Zero the stream into block 0 at position 1",
      "Zero blocks.0.resid_post",
      "Zero blocks.0.mlp.ballot[:,1]",
    ]);
  }
});

Deno.test("with two towers, an edit's name has its tower and its attention", () => {
  const whole = ["attn_out", "cross_attn_out", "mlp_out"].map((part) => `decoder.blocks.1.${part}`);
  const link = [...whole, whole[1], "encoder.blocks.0.attn.z :,1"].map((slice) => `zero ${slice}`);
  for (const design of ["towers", "post_norm"] as const) {
    const off = switchedOff({ kind: "block", model: MODELS[design], stack: "decoder", block: 1 });
    deepEqual(off.map(({ name }) => name), whole);
    deepEqual(wordsFor(design, link.join(";")), [
      "Switch off decoder block 1",
      "Switch off decoder block 1's cross-attention",
      "Switch off encoder head 0.1",
    ]);
  }
});

Deno.test("a patch's prompt has the target as it was when the patch was made", () => {
  const edit: Edit = { kind: "patch", name: "e", index: "", source: "a", length: 2 };
  deepEqual(asRecipe(edit, {}, [0, 5, 6]).source, { prompt: "a", target: [0, 5] });
  deepEqual(asRecipe(edit, {}).source, { prompt: "a" });
});

Deno.test("only the edits that are refused are blamed, wherever they stand", async () => {
  for (let bad = 0; bad < 32; bad++) {
    const places = [0, 1, 2, 3, 4];
    const edits = places.map((at) => ({
      kind: "zero" as const,
      name: bad >> at & 1 ? "bad" : "good",
      index: "",
    }));
    const unfit = await blame(
      edits,
      (some) => Promise.resolve(some.some(({ name }) => name === "bad") ? "no" : null),
    );
    deepEqual([...unfit.keys()], places.filter((at) => bad >> at & 1));
  }
});
