import { followed } from "../../../widgets/controls/token_text.tsx";
import { takesNumbers } from "../../../selection/catalogue.ts";
import { FALLBACK_MODEL } from "../../../selection/run.ts";
import { counted, formatCount } from "../../../basics/numbers.ts";
import type { Chapter } from "../chapter.tsx";
import { click } from "../../../selection/selection.ts";

export const tokens: Chapter = {
  title: "Text becomes tokens",
  role: "embedding",
  inSource: true,
  shot: { layer: "tokens", zoom: 2, along: 0.76, turn: 10 },
  points: "tokens",
  says: ({ id, sizes, takes_pair }) =>
    `The text is first cut into tokens, from a fixed list of ${formatCount(sizes.vocabulary)}. ` +
    (takesNumbers(id)
      ? "This model's tokens are plain numbers, typed as they are. "
      : takes_pair
      ? "A common word is one token, a rare word takes several, and markers are added around the text. "
      : id !== FALLBACK_MODEL
      ? "A common word is one token, often with the space (␣) before it, and a rare word takes several. "
      : "In a list this short, each token is a single byte. ") +
    "The model never sees the text itself, only each token's number in the list: its id.",
  reads: (live) => (
    <>
      This text is <b>{counted(live.tokens.length, "token")}</b>. We follow{" "}
      {followed(live)}, which is id <b>{live.tokens[live.position].id}</b>.{" "}
      {live.run.mask && click.value === "mask"
        ? "Click a word to mask it."
        : "Click another to follow that."}
    </>
  ),
};
