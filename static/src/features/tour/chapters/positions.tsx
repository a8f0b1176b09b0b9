import { howPositionsEnter, POSITION_ROLES } from "../../../model/roles/tour.ts";
import { followed } from "../../../widgets/controls/token_text.tsx";
import { positions as given } from "../../../selection/selection.ts";
import { atChance, type Chapter, guesses } from "../chapter.tsx";
import { predicts } from "../../../model/parts.ts";

export const positions: Chapter = {
  title: "Order has to be put in",
  role: [...POSITION_ROLES, "embedding"],
  inSource: true,
  block: "first",
  shot: { zoom: 2.4, along: 0.8 },
  says: (model) =>
    "“Dog bites man” is not “man bites dog”, but a token's row is the same wherever it stands. " +
    howPositionsEnter(model),
  async reads(live, abort) {
    if (!predicts(live.model)) {
      return (
        <>
          {followed(live)} is at position <b>{live.position}</b>.
        </>
      );
    }
    const [best] = await guesses(live, 1, abort);
    return (
      <>
        {followed(live)} is at position <b>{live.position}</b>.{" "}
        {live.recipe.positions === false ? "Without" : "With"} positions, the best guess is{" "}
        {atChance(best)}.
      </>
    );
  },
  Action: () => (
    <button type="button" class="button" onClick={() => (given.value = !given.value)}>
      {given.value ? "Take them away" : "Give them back"}
    </button>
  ),
};
