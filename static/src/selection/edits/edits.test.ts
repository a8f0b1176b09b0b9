import { deepEqual } from "node:assert/strict";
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

Deno.test("edits are named in plain words where they have a name", () => {
  const edits: Edit[] = [
    ...switchedOff({ kind: "block", block: 3 }),
    ...switchedOff({ kind: "attention", block: 4 }),
    ...switchedOff({ kind: "unit", block: 4, unit: 7 }),
    { kind: "scale", name: "blocks.1.attn.z", index: "2,0", value: -1 },
    { kind: "zero", name: "blocks.1.attn.z", index: ":,0:2" },
    ...switchedOff({ kind: "block", stack: "decoder", block: 1 }),
    ...switchedOff({ kind: "attention", stack: "decoder", block: 1, sublayer: "cross_attn" }),
    ...switchedOff({ kind: "head", stack: "encoder", block: 0, head: 1 }),
  ];
  deepEqual(entries(edits, { tokens: [], source: [] }).map(({ words }) => words), [
    "Switch off block 3",
    "Switch off block 4's attention",
    "Switch off unit 7 of block 4",
    "Scale head 1.0 at position 2 by −1",
    "Zero blocks.1.attn.z[:,0:2]",
    "Switch off decoder block 1",
    "Switch off decoder block 1's cross-attention",
    "Switch off encoder head 0.1",
  ]);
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
