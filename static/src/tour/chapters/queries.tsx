import { fetchTensor } from "../../api/client.ts";
import { type Chapter, figure, largestAt, token } from "../chapter.tsx";

export const queries: Chapter = {
  title: "Asking the other tokens",
  part: () => "attn.scores",
  shot: { turn: 16, tilt: 24 },
  says: () =>
    "The first step, attention, is the only place where tokens meet. Each makes three short " +
    "vectors: a query (Q: what am I looking for?), a key (K: what do I have?) and a value (V: what " +
    "I will hand over). Multiply a query by a key, number by number, and add up: a good match " +
    "scores high.",
  async reads(live, abort) {
    const { run, block, head, position } = live;
    const index = `${head},${position},:${position + 1}`;
    const { values } = await fetchTensor(run, `blocks.${block}.attn.scores`, { index }, abort);
    const [best, worst] = [largestAt(values), largestAt(values.map((score) => -score))];
    return (
      <>
        The query of {token(live)} scores {figure(values[best])} with the key of {token(live, best)}
        {worst !== best && <>, and {figure(values[worst])} with that of {token(live, worst)}</>}.
      </>
    );
  },
};
