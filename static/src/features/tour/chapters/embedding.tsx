import { askModel } from "../../../api/client.ts";
import { outputPart, withRole } from "../../../model/parts.ts";
import { followed } from "../../../widgets/controls/token_text.tsx";
import { formatCount } from "../../../basics/numbers.ts";
import { type Chapter, figure, row, word } from "../chapter.tsx";

export const embedding: Chapter = {
  title: "Tokens become vectors",
  role: "embedding",
  inSource: true,
  block: "first",
  shot: { zoom: 3, along: 0.84 },
  says: (model) =>
    "An id picks one row out of the embedding table: a list of " +
    `${formatCount(model.sizes.channel)} numbers, called a vector` +
    (outputPart(model, "embedding")!.settings.scale === 1
      ? ". "
      : ", which this model scales up. ") +
    "Each cell here is one of those numbers, or channels: blue if negative and orange if positive. Tokens with " +
    "similar rows are treated alike. So far, a vector knows nothing of the other tokens.",
  async reads(live, abort) {
    const { id } = live.tokens[live.position];
    const [values, near] = await Promise.all([
      row(live, withRole(live, "embedding")!, abort),
      askModel(live.model.id, "neighbours/{token}", { token: id, count: 3 }, abort),
    ]);
    const nearest = near.find((each) => each.id !== id)!;
    return (
      <>
        The row for {followed(live)} begins {figure(values[0])}, {figure(values[1])},{" "}
        {figure(values[2])}. No other row is more like it than that of {word(nearest)}.
      </>
    );
  },
};
