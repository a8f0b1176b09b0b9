import { deepEqual } from "node:assert/strict";
import { aligned, pairing } from "./alignment.ts";

const ids = (text: string) => [...text].map((letter) => letter.charCodeAt(0));

function rows(...texts: [string, string]): string[] {
  const matches = aligned(ids(texts[0]), ids(texts[1]));
  return texts.map((text, side) => matches.map((match) => text[match[side] ?? -1] ?? "_").join(""));
}

Deno.test("the gap falls where two prompts differ", () => {
  deepEqual(rows("abXcd", "abYYYcd"), ["ab__Xcd", "abYYYcd"]);
  deepEqual(rows("abXXcd", "abcd"), ["abXXcd", "ab__cd"]);
  deepEqual(rows("abc", "abcde"), ["abc__", "abcde"]);
  deepEqual(rows("abc", "vwxyz"), ["__abc", "vwxyz"]);
});

Deno.test("the tokens between two differences of length meet their own kind", () => {
  deepEqual(rows("aXbcdYe", "aZZbcdWWWe"), ["a_Xbcd__Ye", "aZZbcdWWWe"]);
  deepEqual(rows("aXXbcdYe", "aZbcdWWe"), ["aXXbcd_Ye", "a_ZbcdWWe"]);
});

Deno.test("two words that change places stay in step", () => {
  deepEqual(rows("aXbYc", "aYbXc"), ["aXbYc", "aYbXc"]);
  deepEqual(rows("aXYc", "aYXc"), ["aXYc", "aYXc"]);
});

Deno.test("an index counts from the end once the prompts are out of step", () => {
  const indices = [0, 1, 2, 3, 4, 5, 6].map((at) => pairing(ids("abXXcd"), ids("abYcd"), at));
  deepEqual(
    indices,
    [0, 1, null, -3, -2, -1, null].map((token) => token === null ? null : { token }),
  );
});

Deno.test("a token between two gaps names its match", () => {
  deepEqual(pairing(ids("aXbcdYe"), ids("aZZbcdWWWe"), 3), { token: 3, at: 4 });
});
