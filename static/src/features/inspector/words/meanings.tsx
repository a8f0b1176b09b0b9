/** Words as vectors: a map of some with their neighbours, and a sum of them. */

import type { Schemas } from "../../../api/types.ts";
import { headColour } from "../../../basics/colour.ts";
import { counted, formatCount, formatLogit, formatPercent } from "../../../basics/numbers.ts";
import { shortWord, visibleText } from "../../../basics/visible.ts";
import { type Live, type PanelProps, sized } from "../../../selection/inspector.ts";
import { mapped, summed } from "../../../selection/words.ts";
import { TokenText } from "../../../widgets/controls/token_text.tsx";
import { aboutModel } from "../../../widgets/data/sources.ts";
import { Bars } from "../../../widgets/marks/bar_row.tsx";
import { Drawing } from "../../../widgets/marks/drawing.tsx";
import { tipped } from "../../../widgets/marks/tip.tsx";
import { Asked, WordField } from "./asking.tsx";
import { fitted, placed } from "./labels.ts";

const FROM = "from exploded.analysis.meanings import";
const argument = (words?: string) => (words ? `, ${JSON.stringify(words)}` : "");
const quoted = (text: string) => `“${visibleText(text)}”`;

/** What was made of the words that are not one token as they stand. */
function HowTaken({ terms }: { terms: Schemas["GivenWord"][] }) {
  const spaced = terms.filter(({ spaced }) => spaced).map(({ word }) => quoted(word));
  const sentences = [
    spaced.length &&
    `A space was put before ${spaced.join(", ")}, as in mid-sentence. Quotes keep a word as typed.`,
    ...terms.map(({ word, tokens }) =>
      tokens.length > 1 &&
      `${quoted(word)} is ${tokens.length} tokens (${
        tokens.map(({ text }) => visibleText(text)).join(" · ")
      }), so it stands for their mean.`
    ),
  ].filter(Boolean);
  return <>{[...new Set(sentences)].map((text) => <p key={text} class="footnote">{text}</p>)}</>;
}

const [MARGIN, LETTER, LINE, LONGEST] = [34, 6.6, 13, 14];
/** The head colours that are furthest apart come first. */
const COLOURS = [6, 9, 1, 7, 3, 10, 0, 4, 8, 11, 2, 5];

function Points({ points }: { points: Schemas["MapPoint"][] }) {
  const [width, height] = sized([300, 270], [620, 330]);
  const frame = { x: MARGIN, y: MARGIN, width: width - 2 * MARGIN, height: height - 2 * MARGIN };
  const spots = fitted(points, frame);
  const texts = points.map(({ text, chosen }) =>
    (!chosen && /^ \S/.test(text) ? "␣" : "") + shortWord(text, LONGEST)
  );
  const widthOf = (text: string) =>
    LETTER * [...text].reduce((sum, letter) => sum + (letter > "\u2e7f" ? 1.8 : 1), 0.5);
  const boxes = placed(
    spots.map((spot, at) => ({ ...spot, width: widthOf(texts[at]), height: LINE })),
    width,
    height,
  );
  const unlabelled = boxes.filter((box) => !box).length;
  const colour = (term: number) => ({ "--word": headColour(COLOURS[term], COLOURS.length) });
  const tip = ({ text, chosen, term, cosine }: Schemas["MapPoint"]) =>
    tipped(() =>
      quoted(text) +
      (chosen ? "" : `: cosine ${formatLogit(cosine)} to ${quoted(points[term].text)}`)
    );
  return (
    <>
      <Drawing name="word-map">
        <svg
          class="word-points"
          role="img"
          aria-label={`A map of ${texts.join(", ")}`}
          viewBox={`0 0 ${width} ${height}`}
        >
          {points.map(({ term }, at) => {
            const [{ x, y }, box] = [spots[at], boxes[at]];
            const edge = (own: number, middle: number, size: number) =>
              Math.max(middle - size / 2, Math.min(own, middle + size / 2));
            return box && (
              <path
                key={at}
                style={colour(term)}
                d={`M${x} ${y}L${edge(x, box.x, box.width)} ${edge(y, box.y, box.height)}`}
              />
            );
          })}
          {points.map((point, at) => (
            <circle
              key={at}
              style={colour(point.term)}
              cx={spots[at].x}
              cy={spots[at].y}
              r={point.chosen ? 4 : 2.5}
              {...tip(point)}
            />
          )).toReversed()}
          {boxes.map((box, at) =>
            box && (
              <text
                key={at}
                style={colour(points[at].term)}
                data-chosen={points[at].chosen}
                x={box.x}
                y={box.y + 4}
                text-anchor="middle"
                {...tip(points[at])}
              >
                {texts[at]}
              </text>
            )
          )}
        </svg>
      </Drawing>
      {unlabelled > 0 && (
        <p class="footnote">No room to name {counted(unlabelled, "point")}. Hover to read one.</p>
      )}
    </>
  );
}

function WordMap({ shown }: { shown: Live }) {
  const words = mapped.value || undefined;
  return (
    <Asked
      name="embedding-map"
      title="Words and their neighbours"
      source={aboutModel(
        shown,
        "word-map",
        { words },
        `${FROM} word_map`,
        `word_map(model${argument(words)})`,
      )}
      controls={(found) => <WordField label="Words to map" text={mapped} initial={found?.words} />}
    >
      {({ points, terms, kept }) => (
        <>
          <Points points={points} />
          <p class="lesson">
            This picture keeps <b>{formatPercent(kept, 0)}</b>{" "}
            of these points' variance: it is their first two principal components, with each vector
            at length 1. Neighbours are found by cosine in all{" "}
            {formatCount(shown.model.sizes.channel)}{" "}
            channels, so two points can look closer than they are.
          </p>
          <HowTaken terms={terms} />
        </>
      )}
    </Asked>
  );
}

function Verdict({ nearest }: { nearest: Schemas["Near"][] }) {
  const [[best], other] = [nearest, nearest.find(({ given }) => !given)];
  return (
    <p class="lesson">
      The nearest token is <b>{quoted(best.text)}</b>
      {best.given ? ", which went into the sum." : "."}
      {best.given && other && (
        <>
          {" "}The nearest that did not is <b>{quoted(other.text)}</b>, in place&nbsp;{other.rank}.
        </>
      )}
    </p>
  );
}

function WordSum({ shown }: { shown: Live }) {
  const words = summed.value || undefined;
  return (
    <Asked
      name="word-sum"
      title="Arithmetic on words"
      note="rank, cosine"
      source={aboutModel(
        shown,
        "word-sum",
        { words },
        `${FROM} word_sum`,
        `word_sum(model${argument(words)})`,
      )}
      controls={(found) => (
        <WordField
          label="A sum of words"
          text={summed}
          initial={found?.words}
        />
      )}
    >
      {({ nearest, terms }) => (
        <>
          <Verdict nearest={nearest} />
          <Bars
            rows={nearest.map(({ rank, text, cosine, given }) => ({
              label: (
                <>
                  <code class="rank">{formatCount(rank)}</code>
                  <TokenText text={text} />
                  {given && <small class="given">input</small>}
                </>
              ),
              value: cosine,
              kind: rank === 1 ? "strong" : "weak",
            }))}
            format={formatLogit}
            reach={1}
            signed
          />
          <p class="footnote">
            The table's rows are added as they are. Many demonstrations hide the inputs.
          </p>
          <HowTaken terms={terms} />
        </>
      )}
    </Asked>
  );
}

export function MeaningsPanel({ shown }: PanelProps) {
  return (
    <>
      <WordMap shown={shown} />
      <WordSum shown={shown} />
    </>
  );
}
