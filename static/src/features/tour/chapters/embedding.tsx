import { askModel } from "../../../api/client.ts";
import { followed } from "../../../widgets/controls/token_text.tsx";
import { formatCount } from "../../../basics/numbers.ts";
import { type Chapter, figure, row, word } from "../chapter.tsx";

export const embedding: Chapter = {
  title: "Tokens become vectors",
  part: () => "embed",
  inEncoder: true,
  block: () => 0,
  shot: { zoom: 3, along: 0.84 },
  says: ({ spec }) =>
    `An id picks one row out of the embedding table: a list of ${
      formatCount(spec.width)
    } numbers, called a ` +
    `vector${spec.embedding_scale === 1 ? "" : ", which this model scales up"}. ` +
    "Each cell here is one of those numbers, or channels: blue if negative and orange if positive. Tokens with " +
    "similar rows are treated alike. So far, a vector knows nothing of the other tokens.",
  async reads(live, abort) {
    const { id } = live.tokens[live.position];
    const [values, near] = await Promise.all([
      row(live, "embed", abort),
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
