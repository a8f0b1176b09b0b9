import { headNumber } from "../../../selection/paths/words.ts";
import { behind, refusal } from "../../../selection/paths/measuring.ts";
import { picture } from "../../../selection/paths/picture.ts";
import { noThreads, standing, told } from "../../../selection/paths/sentences.ts";
import type { Chapter } from "../chapter.tsx";
import { predicts } from "../../../model/parts.ts";

/** It reads the picture itself, so that it settles with it. */
function Drawn() {
  const drawn = picture.value;
  if (refusal.value || !drawn) return <>{refusal.value}</>;
  const { answer, selected, threads } = drawn;
  return (
    <span data-behind={behind.value}>
      {answer.toward && `${standing(drawn)} `}
      {selected
        ? (
          <>
            <b>Head {headNumber(selected)}:</b> {told(drawn, selected)}
          </>
        )
        : !threads.length && noThreads(drawn)}
    </span>
  );
}

export const threads: Chapter = {
  title: "All the blocks at once",
  suits: predicts,
  role: "pattern",
  whole: true,
  says: () =>
    "An answer passes through many blocks. Each thread is one head's look at a token, and cutting " +
    "it shows what it does. Click one to follow its path.",
  reads: () => <Drawn />,
};
