import { equal } from "node:assert/strict";
import { merged } from "./merged.ts";

const of = (...lists: string[]) => merged(lists.map((list) => [...list])).join("");

Deno.test("a later list settles an order that the earlier ones leave open", () => {
  equal(of("acd", "abd", "abcd"), "abcd");
});

Deno.test("lists that disagree still give each item once", () => {
  equal(of("ab", "ba", ""), "ab");
});
