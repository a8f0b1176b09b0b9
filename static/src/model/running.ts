import type { Token } from "../api/types.ts";

/** What a token adds to running text. A split character comes with its last piece. */
export function runningText({ text, character, stop }: Token, position: number): string {
  return character === null ? text : position === stop - 1 ? character : "";
}
