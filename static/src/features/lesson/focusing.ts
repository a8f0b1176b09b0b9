/** Which views are presented in focus. The choice is in a view's link, so no saved view changes. */

import { RUN } from "../../selection/lesson/on_show.ts";

/** What these fields choose can all be seen in focus. Any other is of a panel, or of the camera. */
const SEEN = [
  ...RUN,
  ...["model", "chat", "bos", "positions", "tower", "block", "part", "position", "head", "flat"],
  ...["first", "threads", "histogram", "temperature", "top_k", "top_p", "greedy", "seed"],
];

export const isInFocus = (link: string) => new URLSearchParams(link).get("focus") === "on";

/** A sheet, or the whole-window inspector, covers the stage. */
export const canFocus = (link: string) =>
  !["sheet", "full", "slowly"].some((name) => new URLSearchParams(link).has(name));

export const withFocus = (link: string, on: boolean) =>
  [...link.split("&").filter((piece) => !piece.startsWith("focus=")), ...on ? ["focus=on"] : []]
    .join("&");

/** A view that names a part, and opens nothing that focus would put away, starts out in focus. */
export function asSaved(link: string): string {
  const names = [...new URLSearchParams(link).keys()];
  const plain = names.includes("part") && names.every((name) => SEEN.includes(name));
  return plain ? withFocus(link, true) : link;
}
