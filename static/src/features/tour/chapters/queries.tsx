import { fetchTensor } from "../../../api/client.ts";
import { seenKeys, withRole } from "../../../model/parts.ts";
import { indexOfLargest } from "../../../basics/arrays.ts";
import { Followed, followed } from "../../../widgets/controls/token_text.tsx";
import { type Chapter, figure } from "../chapter.tsx";

export const queries: Chapter = {
  title: "Asking the other tokens",
  role: "scores",
  inSource: true,
  shot: { turn: 16, tilt: 24 },
  says: () =>
    "The first step, attention, is where tokens meet. Each makes three short " +
    "vectors: a query (Q: what am I looking for?), a key (K: what do I have?) and a value (V: what " +
    "I will hand over). Multiply a query by a key, number by number, add up and " +
    "scale: a good match scores high.",
  async reads(live, abort) {
    const { run, head, position, keys, mask } = live;
    const [start, stop] = seenKeys(mask, position, keys.length);
    const index = `${head},${position},${start}:${stop}`;
    const { name } = withRole(live, "scores", live.sublayer)!;
    const { values } = await fetchTensor(run, name, { index }, abort);
    const key = (at: number) => <Followed tokens={keys} position={start + at} />;
    const [best, worst] = [indexOfLargest(values), indexOfLargest(values.map((score) => -score))];
    return (
      <>
        The query of {followed(live)} scores {figure(values[best])} with the key of {key(best)}
        {worst !== best && <>, and {figure(values[worst])} with that of {key(worst)}</>}.
      </>
    );
  },
};
