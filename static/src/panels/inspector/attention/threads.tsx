import { Fragment } from "preact";
import { useEffect } from "preact/hooks";
import { headColour } from "../../../colour.ts";
import { TokenName } from "../../../controls/token_text.tsx";
import { EditActions } from "../../../edits/actions.tsx";
import * as selection from "../../../state/selection.ts";
import { headWeights } from "../../../state/shown.ts";
import { formatLogit, formatValue } from "../../../text/numbers.ts";
import { Word } from "../../../trace/place.tsx";
import { askWhy, goal } from "../../../trace/state.ts";
import { bySource } from "../../../trace/why/sources.ts";
import { aboutRun, inBlock } from "../data/sources.ts";
import { BarRow } from "../marks/bar_row.tsx";
import { followed, HeadRange, Options, Pager } from "../pickers.tsx";
import { Measured } from "../section.tsx";
import type { Live, PanelProps } from "../state.ts";
import { each, stretchAround } from "../stretch.ts";
import { strongest } from "../strongest.ts";
import { row, sum, times } from "../vectors.ts";

const [WORDS, SOURCES] = [128, 8];

const hover = (at: number | null) => () => void (selection.hovered.value = at);

function RunningText({ shown }: { shown: Live }) {
  const { model: { spec }, head, position, run: { tokens } } = shown;
  const stretch = stretchAround(position, WORDS, tokens.length);
  const { start, stop } = stretch;
  useEffect(() => hover(null), []);
  return (
    <Measured
      name="running-text broad"
      title={`The text, as head ${head} reads it`}
      lesson="Hover over a word to see where it looks: the deeper the tint, the greater the weight. Click to follow it."
      sources={{ pattern: inBlock(shown, "attn.pattern", `${head},${start}:${stop}`) }}
      controls={<HeadRange shown={shown} />}
    >
      {({ pattern }) => {
        const hovered = selection.hovered.value ?? -1;
        const reader = hovered >= start && hovered < stop ? hovered : position;
        const weights = row(pattern, reader - start);
        const [most] = strongest(weights, 1);
        return (
          <>
            <p
              class="words"
              style={{ "--fill": headColour(head, spec.heads) }}
              onPointerLeave={hover(null)}
            >
              {each(stretch).map((at) => (
                <Fragment key={at}>
                  <button
                    type="button"
                    aria-pressed={at === reader}
                    tabIndex={at === position ? 0 : -1}
                    data-masked={at > reader}
                    style={{ "--tint": Math.sqrt(weights[at]) }}
                    onPointerEnter={hover(at)}
                    onClick={() => (selection.position.value = at)}
                  >
                    <TokenName tokens={tokens} position={at} />
                  </button>
                  {tokens[at].text.endsWith("\n") && <br />}
                </Fragment>
              ))}
            </p>
            <p class="footnote">
              {followed(shown, reader)} looks most at {followed(shown, most)} (position {most}):
              {" "}
              {weights[most].toFixed(3)}.
              {start > 0 &&
                ` The text before this stretch gets ${sum(weights.subarray(0, start)).toFixed(3)}.`}
            </p>
            <Pager shown={shown} stretch={stretch} />
          </>
        );
      }}
    </Measured>
  );
}

function Weighting({ shown }: { shown: Live }) {
  const { model: { spec }, block, head, position, run: { tokens } } = shown;
  const weights = headWeights(shown).subarray(0, position + 1);
  const [by, aim] = [selection.threads.value, goal.value];
  const effect = by === "effect" && aim;
  const measure = effect ? bySource(shown, effect) : aboutRun(
    shown,
    "carried/{block}",
    { block, index: `${head}` },
    "from exploded.analysis.heads import carried",
    `carried(run, ${block})[${head}]`,
  );
  return (
    <Measured
      name="weighting"
      title="Weight the threads by"
      note={effect && (
        <button type="button" class="quiet" onClick={() => askWhy()}>Choose the word</button>
      )}
      lesson={effect
        ? (
          <>
            A thread's effect is what it adds directly to the logit of{" "}
            <Word shown={shown} id={effect.toward} />
            {effect.against !== null && (
              <>
                {" less that of "}
                <Word shown={shown} id={effect.against} />
              </>
            )}, with the final norm's scale held fixed.
          </>
        )
        : "A heavy weight on a token whose value is small moves little. What a thread carries is its weight times the length of what that token would write."}
      sources={{ measure }}
      controls={
        <Options<typeof by>
          label="Weight the threads by"
          options={[["attention", "Attention"], ["carried", "What they carry"], [
            "effect",
            "Effect",
          ]]}
          value={by}
          onPick={(own) => (selection.threads.value = own)}
        />
      }
    >
      {({ measure }) => {
        const measured = Float32Array.from(measure.values as number[]).subarray(0, position + 1);
        const values = effect ? measured : by === "carried" ? times(weights, measured) : weights;
        const sizes = values.map(Math.abs);
        return (
          <>
            <ol class="bar-rows" style={{ "--fill": headColour(head, spec.heads) }}>
              {strongest(sizes, SOURCES).map((at) => (
                <BarRow
                  key={at}
                  label={
                    <>
                      <code>{at}</code>
                      <TokenName tokens={tokens} position={at} />
                    </>
                  }
                  share={sizes[at] / Math.max(...sizes)}
                  value={formatLogit(values[at])}
                  title={`Weight ${formatValue(weights[at])} ${
                    effect ? "has effect" : "× length"
                  } ${formatValue(measured[at])}`}
                  signed={effect ? values[at] : undefined}
                  actions={
                    <EditActions
                      target={{ kind: "thread", block, head, query: position, key: at }}
                    />
                  }
                  kind="weak"
                />
              ))}
            </ol>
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
