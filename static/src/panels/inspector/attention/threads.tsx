import { Fragment } from "preact";
import { useEffect } from "preact/hooks";
import { headColour } from "../../../colour.ts";
import { TokenName } from "../../../controls/token_text.tsx";
import * as selection from "../../../state/selection.ts";
import { headWeights } from "../../../state/shown.ts";
import { formatValue } from "../../../text/numbers.ts";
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
  const carried = aboutRun(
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
      lesson="A heavy weight on a token whose value is small moves little. What a thread carries is its weight times the length of what that token would write."
      sources={{ carried }}
      controls={
        <Options
          label="Weight the threads by"
          options={[["attention", "Attention"], ["carried", "What they carry"]]}
          value={selection.threads.value}
          onPick={(by: "attention" | "carried") => (selection.threads.value = by)}
        />
      }
    >
      {({ carried }) => {
        const lengths = Float32Array.from(carried.values as number[]);
        const sizes = selection.threads.value === "carried" ? times(weights, lengths) : weights;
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
                  value={sizes[at].toFixed(3)}
                  title={`Weight ${formatValue(weights[at])} × length ${formatValue(lengths[at])}`}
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
