/** For a model that labels tokens: the likeliest label of each. */

import { indexOfLargest, row } from "../../../basics/arrays.ts";
import { formatPercent, formatValue } from "../../../basics/numbers.ts";
import { positionsIn, stretchAround } from "../../../basics/stretch.ts";
import { answerWords } from "../../../model/roles/answers.ts";
import { answerPart, chancesOf, labelsOf } from "../../../model/task.ts";
import { followToken, type Live } from "../../../selection/inspector.ts";
import { TokenName, TokenText } from "../../../widgets/controls/token_text.tsx";
import { tensor } from "../../../widgets/data/sources.ts";
import { Bars } from "../../../widgets/marks/bar_row.tsx";
import { Pager } from "../../../widgets/pickers.tsx";
import { Measured } from "../../../widgets/section.tsx";

const ROWS = 16;

export function EveryLabel({ shown }: { shown: Live }) {
  const { model, tokens, position } = shown;
  const stretch = stretchAround(position, ROWS, tokens.length);
  const [{ best, noun }, plain] = [answerWords(model), chancesOf(model) === "none"];
  return (
    <Measured
      name="every-label"
      title={`Each token's ${best} ${noun}`}
      sources={{ all: tensor(shown, answerPart(model).name, `${stretch.start}:${stretch.stop}`) }}
    >
      {({ all }) => (
        <>
          <Bars
            reach={plain ? undefined : 1}
            format={plain ? formatValue : formatPercent}
            rows={positionsIn(stretch).map((token, at) => {
              const id = indexOfLargest(row(all, at));
              return {
                label: (
                  <>
                    <TokenName tokens={tokens} position={token} />{" "}
                    <code>
                      <TokenText text={labelsOf(model)[id]} />
                    </code>
                  </>
                ),
                value: row(all, at)[id],
                selected: token === position,
                onPick: () => followToken(shown, token),
              };
            })}
          />
          <Pager shown={shown} stretch={stretch} />
        </>
      )}
    </Measured>
  );
}
