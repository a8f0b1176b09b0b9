import { Fragment, type JSX } from "preact";
import { useEffect } from "preact/hooks";
import type { Token } from "../../../api/types.ts";
import { row, strongest, sum } from "../../../basics/arrays.ts";
import { headColour } from "../../../basics/colour.ts";
import {
  Followed,
  followed,
  NumberedToken,
  TokenName,
} from "../../../widgets/controls/token_text.tsx";
import { EditActions } from "../../../widgets/edit_actions.tsx";
import { can } from "../../../api/backend.ts";
import { traceHint } from "../../../widgets/needs.tsx";
import * as selection from "../../../selection/selection.ts";
import { headWeights } from "../../../selection/shown.ts";
import { formatLogit, formatValue } from "../../../basics/numbers.ts";
import { Word } from "../../../widgets/place.tsx";
import { tracer } from "../../../selection/trace/starts.ts";
import { askWhy, goal } from "../../../selection/trace/state.ts";
import { bySource } from "../../../widgets/data/by_source.ts";
import { reading, type Source, tensor } from "../../../widgets/data/sources.ts";
import { targetIn } from "../../../widgets/edit_menu.tsx";
import { Bars } from "../../../widgets/marks/bar_row.tsx";
import { HeadRange, Options, Pager } from "../../../widgets/pickers.tsx";
import { Measured } from "../../../widgets/section.tsx";
import type { Live, PanelProps } from "../../../selection/inspector.ts";
import { positionsIn, type Stretch, stretchAround } from "../../../basics/stretch.ts";
import { Between } from "./between.tsx";
import { seen, strongestSeen } from "./keys.ts";
import { answerWords } from "../../../model/roles/answers.ts";
import { chancesOf } from "../../../model/task.ts";
import { hasStep } from "../../../model/parts.ts";

const [WORDS, SOURCES] = [128, 8];

const WEIGHTINGS: [typeof selection.threads.value, string][] = [
  ["attention", "Attention"],
  ["carried", "What they carry"],
  ["effect", "Effect"],
];

const hover = (at: number | null) => () => void (selection.hovered.value = at);

interface WordsProps {
  tokens: Token[];
  stretch: Stretch;
  fill: string;
  /** What each word's button has. */
  each(at: number): JSX.IntrinsicElements["button"];
}

function Words({ tokens, stretch, fill, each }: WordsProps) {
  return (
    <p class="words" style={{ "--fill": fill, "--tint": 0 }} onPointerLeave={hover(null)}>
      {positionsIn(stretch).map((at) => (
        <Fragment key={at}>
          <button type="button" {...each(at)}>
            <TokenName tokens={tokens} position={at} />
          </button>
          {tokens[at].text.endsWith("\n") && <br />}
        </Fragment>
      ))}
    </p>
  );
}

function RunningText({ shown }: { shown: Live }) {
  const { model: { spec }, head, position, tokens, keys, cross } = shown;
  const stretch = stretchAround(position, WORDS, tokens.length);
  const { start, stop } = stretch;
  const fill = headColour(head, spec.heads);
  useEffect(() => hover(null), []);
  return (
    <Measured
      name="running-text broad"
      title={`The ${cross ? "source" : "text"}, as head ${head} reads it`}
      lesson={`Hover over a word${
        cross ? " of the target" : ""
      } to see where it looks: the deeper the tint, the greater the weight. Click to follow it.`}
      sources={{ pattern: tensor(shown, shown.pattern.name, `${head},${start}:${stop}`) }}
      controls={<HeadRange shown={shown} />}
    >
      {({ pattern }) => {
        const hovered = selection.hovered.value ?? -1;
        const reader = hovered >= start && hovered < stop ? hovered : position;
        const [weights, visible] = [row(pattern, reader - start), seen(shown, reader)];
        const [most] = strongest(weights, 1);
        const looked = cross ? stretchAround(most, WORDS, keys.length) : stretch;
        const tinted = (at: number) => ({
          "data-masked": at < visible.start || at >= visible.stop,
          style: { "--tint": Math.sqrt(weights[at]) },
        });
        const reading = (at: number) => ({
          "aria-pressed": at === reader,
          tabIndex: at === position ? 0 : -1,
          onPointerEnter: hover(at),
          onClick: () => (selection.position.value = at),
        });
        return (
          <>
            {cross && (
              <Between
                {...{ weights, fill }}
                reader={reader - start}
                first={looked.start}
              >
                <Words
                  fill={fill}
                  tokens={keys}
                  stretch={looked}
                  each={(at) => ({
                    ...tinted(at),
                    tabIndex: -1,
                    title: `${weights[at].toPrecision(4)}${traceHint()}`,
                    disabled: !can("trace"),
                    onClick: () => tracer(shown, shown.pattern.name, head, reader)(at),
                  })}
                />
                <Words {...{ tokens, stretch, fill }} each={reading} />
              </Between>
            )}
            {!cross && (
              <Words
                {...{ tokens, stretch, fill }}
                each={(at) => ({ ...reading(at), ...tinted(at) })}
              />
            )}
            <p class="footnote">
              {followed(shown, reader)} looks most at <Followed tokens={keys} position={most} />
              {" "}
              (position {most}): {weights[most].toFixed(3)}.
              {(visible.start < looked.start || visible.stop > looked.stop) &&
                ` The text outside this stretch gets ${
                  Math.max(0, sum(weights) - sum(weights.subarray(looked.start, looked.stop)))
                    .toFixed(3)
                }.`}
            </p>
            <Pager shown={shown} stretch={stretch} />
          </>
        );
      }}
    </Measured>
  );
}

function Weighting({ shown }: { shown: Live }) {
  const { model: { spec }, head, position, keys } = shown;
  const weights = headWeights(shown);
  const [direct, { noun, entry }] = [shown.tower.predicts, answerWords(shown.model)];
  const by = direct || selection.threads.value !== "effect" ? selection.threads.value : "attention";
  const effect = by === "effect" && goal.value;
  const index = `${head},${position}`;
  const measure: Source<{ values: unknown }> = effect
    ? bySource(shown, effect)
    : by === "carried"
    ? reading(shown, shown.pattern.name, "carried", index)
    : tensor(shown, shown.pattern.name, index);
  return (
    <Measured
      name="weighting"
      title="Weight the threads by"
      note={effect && (
        <button type="button" class="quiet" onClick={() => askWhy()}>Choose the {noun}</button>
      )}
      lesson={effect
        ? (
          <>
            A thread's effect is what it adds directly to the logit of{" "}
            <Word shown={shown} id={effect.toward} />
            {effect.against === null
              ? chancesOf(shown.model) === "softmax" && ` less the mean logit of all ${entry}s`
              : (
                <>
                  {" less that of "}
                  <Word shown={shown} id={effect.against} />
                </>
              )}, with {hasStep(shown.model, "sum_norm") ? "each" : "the final"}{" "}
            norm's scale held fixed.{hasStep(shown.model, "head_layer") &&
              " It is not exact, since the prediction head has a curve in it."}
          </>
        )
        : "A heavy weight on a token whose value is small moves little. What a thread carries is its weight times the length of what that token would write."}
      sources={{ measure }}
      controls={
        <Options<typeof by>
          label="Weight the threads by"
          options={WEIGHTINGS.filter(([own]) => direct || own !== "effect")}
          value={by}
          onPick={(own) => (selection.threads.value = own)}
        />
      }
    >
      {({ measure }) => {
        const values = Float32Array.from(measure.values as number[]);
        const rows = strongestSeen(shown, values.map(Math.abs), SOURCES).map((key) => ({
          label: <NumberedToken tokens={keys} position={key} />,
          value: values[key],
          title: `Weight ${formatValue(weights[key])}` + (by === "attention"
            ? ""
            : ` ${effect ? "has effect" : "carries"} ${formatValue(values[key])}`),
          actions: (
            <EditActions target={targetIn(shown, { kind: "thread", query: position, key })} />
          ),
        }));
        return (
          <>
            <Bars
              rows={rows}
              format={formatLogit}
              signed={!!effect}
              fill={headColour(head, spec.heads)}
            />
            <p class="footnote">
              The strongest threads into {followed(shown)}, with their positions.
            </p>
          </>
        );
      }}
    </Measured>
  );
}

export function ThreadsPanel({ shown }: PanelProps) {
  return (
    <>
      <RunningText shown={shown} />
      <Weighting shown={shown} />
    </>
  );
}
