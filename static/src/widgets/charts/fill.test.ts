import { deepEqual, equal } from "node:assert/strict";
import { fill, literal, styled } from "./fill.ts";

Deno.test("each trace fills its own, and the template is left as it was", () => {
  const template = { data: [{ type: "bar" }, { line: { width: 2 } }] };
  deepEqual(fill(template, { data: [{ y: [1, 2] }, { line: { dash: "dot" } }] }), {
    data: [{ type: "bar", y: [1, 2] }, { line: { width: 2, dash: "dot" } }],
  });
  deepEqual(template.data[0], { type: "bar" });
});

Deno.test("design tokens are resolved at any depth", () => {
  deepEqual(styled({ scale: [[0, "var(--well)"]], name: "cut" }, (name) => `<${name}>`), {
    scale: [[0, "<--well>"]],
    name: "cut",
  });
});

Deno.test("a label has nothing left that plotly reads", () => {
  equal(literal("<b>%{y}$&"), "&#60;b&#62;&#37;{y}&#36;&#38;");
});
