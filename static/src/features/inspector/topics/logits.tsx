import { useSignal } from "@preact/signals";
import type { Candidate, Schemas } from "../../../api/types.ts";
import { Chart } from "../../../widgets/charts/chart.tsx";
import template from "chart-templates/histogram.json" with { type: "json" };
import { Followed, TokenText } from "../../../widgets/controls/token_text.tsx";
import { can, ifAble } from "../../../api/backend.ts";
import { Needs } from "../../../widgets/needs.tsx";
import { follow, force } from "../../../selection/actions.ts";
import {
  MAX_TEMPERATURE,
  samplingInWords,
  temperature,
  topK,
  topP,
} from "../../../selection/selection.ts";
import { counted, formatCount, formatPercent, formatValue } from "../../../basics/numbers.ts";
import { tracer } from "../../../selection/trace/starts.ts";
import { askWhy } from "../../../selection/trace/state.ts";
import { aboutRun } from "../../../widgets/data/sources.ts";
import { BarRow } from "../../../widgets/marks/bar_row.tsx";
import { Range } from "../../../widgets/pickers.tsx";
import { Facts, Headline, Measured } from "../../../widgets/section.tsx";
import {
  byHand,
  editsProbs,
  type Live,
  type PanelProps,
  sized,
} from "../../../selection/inspector.ts";
import { LogitCap } from "./cap.tsx";
import { Operands } from "./operands.tsx";
import { prediction, pythonSampling, TokenSearch } from "../../../widgets/token_search.tsx";
import { FollowedVector } from "./values.tsx";
import { sampling } from "../../../selection/shown.ts";
import {
  answerCount,
  answerPart,
  answerPosition,
  chancesOf,
  hasLabels,
  isGap,
  isUnread,
  taskOf,
  writes,
} from "../../../model/task.ts";
import { answerWords } from "../../../model/roles/answers.ts";
import { AnswerTitle } from "../../../widgets/answer_title.tsx";
import { canFill, fill } from "../../../selection/masking.ts";
import { EveryLabel } from "./labels.tsx";

/** The slider's last notch keeps the whole vocabulary. */
const MOST_K = 101;

interface RowProps {
  shown: Live;
  candidate: Candidate & { rank?: number };
  longest: number;
  strong?: boolean;
}

/** A regression's output has no probability. */
const sizeOf = ({ probability, logit }: Candidate) => probability ?? Math.abs(logit);

function CandidateRow({ shown, candidate, longest, strong }: RowProps) {
  const { id, text, probability, logit, rank } = candidate;
  const { model, position } = shown;
  const plain = chancesOf(model) === "none";
  const chance = () =>
    rank && probability && probability < 0.0005
      ? probability.toExponential(0)
      : formatPercent(probability);
  const [pick, does] = writes(model)
    ? [ifAble("write", () => force(id)), "make it the next token"]
    : [canFill(shown, text) ? () => fill(text) : undefined, "fill the gap with it"];
  return (
    <BarRow
      label={
        <>
          {rank && <code class="rank">{formatCount(rank)}</code>}
          <TokenText text={text} />
        </>
      }
      share={sizeOf(candidate) / longest}
      signed={plain ? logit : undefined}
      value={plain ? formatValue(logit) : chance()}
      title={plain
        ? logit.toPrecision(7)
        : `Id ${id}, logit ${formatValue(logit)}, probability ${probability.toPrecision(7)}.${
          pick ? ` Click to ${does}.` : ""
        }`}
      kind={strong ? "strong" : "weak"}
      onPick={pick}
      onTrace={() => tracer(shown, answerPart(model).name, position)(id)}
      actions={can("search") &&
        (
          <button type="button" class="button small" onClick={() => askWhy(id)}>
            Why this {answerWords(shown.model).noun}?
          </button>
        )}
    />
  );
}

function Temperature() {
  return (
    <Range
      label="Temperature"
      value={temperature.value}
      max={MAX_TEMPERATURE}
      step={0.01}
      onPick={(value) => (temperature.value = value)}
    >
      {temperature.value.toFixed(2)}
    </Range>
  );
}

/** Says where the followed token's chances are not what they seem. */
function Caveat({ shown: { model, run, position } }: { shown: Live }) {
  if (isUnread(model, run, position)) {
    return (
      <p class="footnote">
        This is not the model's answer. That is read at{" "}
        <button type="button" class="quiet" onClick={() => follow(null, answerPosition(run))}>
          <Followed tokens={run.tokens} position={answerPosition(run)} />
        </button>
      </p>
    );
  }
  const seen = taskOf(model) === "masked_token" && !isGap(run, position);
  const words = seen
    ? "This token is not masked, so the model can see it."
    : chancesOf(model) === "sigmoid" &&
      "Each label has a chance of its own: they need not add up to 100%.";
  return words ? <p class="footnote">{words}</p> : null;
}

/** The likeliest answers at the followed token. `brief` is the form that goes under attention. */
export function Answer({ shown, brief }: { shown: Live; brief?: boolean }) {
  const { model, position } = shown;
  const [all, draws] = [answerCount(model), writes(model)];
  const rows = brief ? 5 : 10;
  const top = aboutRun(
    shown,
    "top",
    { position, count: rows, ...sampling() },
    `run.top(${rows}, ${position}, ${pythonSampling()})`,
  );
  // The brief form has the temperature beside it.
  const settings = samplingInWords({ ...sampling(), ...brief && { temperature: 1 } });
  return (
    <Measured
      name="next-token"
      title={<AnswerTitle shown={shown} position={position} />}
      note={
        <>
          {settings || !brief && draws && can("write") && "click to write"}{" "}
          <button type="button" class="quiet why" onClick={() => askWhy(null)}>
            Why this {answerWords(shown.model).noun}?
          </button>
        </>
      }
      sources={{ top }}
      controls={brief && draws && (
        <Needs ability="draw">
          <Temperature />
        </Needs>
      )}
    >
      {({ top }) => {
        const shared = chancesOf(model) === "softmax";
        const rest = shared
          ? Math.max(0, top.reduce((left, { probability }) => left - probability, 1))
          : 0;
        const longest = chancesOf(model) === "sigmoid" ? 1 : Math.max(rest, ...top.map(sizeOf));
        return (
          <>
            <ol class="bar-rows">
              {top.map((candidate, at) => (
                <CandidateRow key={at} {...{ shown, candidate, longest }} strong={at === 0} />
              ))}
              {shared && all > top.length && (
                <BarRow
                  label="others"
                  share={rest / longest}
                  value={formatPercent(rest)}
                  title={`The other ${counted(all - top.length, answerWords(model).entry)}`}
                  kind="rest"
                />
              )}
            </ol>
            <Caveat shown={shown} />
          </>
        );
      }}
    </Measured>
  );
}

function histogramValues(
  { edges, counts, kept, probabilities }: Schemas["Histogram"],
  draws: boolean,
) {
  const x = counts.map((_, bin) => (edges[bin] + edges[bin + 1]) / 2);
  const hovertext = counts.map((count, bin) =>
    [
      `logits ${formatValue(edges[bin])} to ${formatValue(edges[bin + 1])}`,
      counted(count, "token") + (draws ? `, ${formatCount(kept[bin])} can be drawn` : ""),
      `probability ${formatValue(probabilities[bin])}`,
    ].join("<br>")
  );
  return {
    data: [{ x, y: counts, hovertext }, { x, y: kept }, { x, y: probabilities }],
    // From below 1, so that a bin of one token has a bar.
    layout: {
      ...!draws && { showlegend: false },
      yaxis: { range: [-0.3, Math.log10(Math.max(...counts)) + 0.1] },
    },
  };
}

function Search({ shown }: { shown: Live }) {
  const search = useSignal("");
  const { entry } = answerWords(shown.model);
  const found = prediction(shown, search.value ? 8 : 10, search.value);
  return (
    <Measured
      name="search"
      title={`Any ${entry}`}
      note={chancesOf(shown.model) === "none" ? "rank, value" : "rank, probability"}
      sources={{ found }}
      offers={search.value ? [found.matches] : []}
      controls={<TokenSearch text={search} entry={entry} />}
    >
      {({ found: { matches, top } }) => (
        <>
          <ol class="bar-rows">
            {matches.map((candidate) => (
              <CandidateRow
                key={candidate.id}
                {...{ shown, candidate }}
                longest={Math.max(...[...top, ...matches].map(sizeOf))}
              />
            ))}
          </ol>
          {search.value && !matches.length && <p class="footnote">No {entry} holds that text.</p>}
        </>
      )}
    </Measured>
  );
}

export function LogitsPanel({ shown, part }: PanelProps) {
  const { model, model: { spec: { vocabulary, logit_cap } } } = shown;
  const [sources, settings] = [{ next: prediction(shown, 10) }, samplingInWords(sampling())];
  return (
    <>
      <Operands shown={shown} part={part} />
      {byHand.value && part.op !== "linear" && <FollowedVector shown={shown} part={part} />}
      <Answer shown={shown} />
      {taskOf(model) === "token_label" && <EveryLabel shown={shown} />}
      {logit_cap && <LogitCap shown={shown} cap={logit_cap} />}
      {(!hasLabels(model) || answerCount(model) > 10) && <Search shown={shown} />}
      {writes(model) && (
        <Measured
          name="sampling"
          title="Reshape the draw"
          note="with no new run"
          lesson="Temperature divides the logits: low is sharp, high is flat. Top-k keeps the k likeliest tokens, and top-p the fewest that add up to p."
          sources={sources}
          offers={[sources.next.entropy]}
          controls={
            <Needs ability="draw">
              <Temperature />
              <Range
                label="Top-k"
                value={topK.value ?? MOST_K}
                min={1}
                max={MOST_K}
                onPick={(k) => (topK.value = k === MOST_K ? null : k)}
              >
                {topK.value ?? "all"}
              </Range>
              <Range
                label="Top-p"
                value={topP.value}
                min={0.01}
                max={1}
                step={0.01}
                onPick={(p) => (topP.value = p)}
              >
                {topP.value.toFixed(2)}
              </Range>
            </Needs>
          }
        >
          {({ next: { entropy, kept } }) => (
            <>
              <Headline value={`${entropy.toFixed(2)} bits`}>
                of entropy: as unsure as a fair choice among{" "}
                {formatCount(Number((2 ** entropy).toPrecision(2)))}.
              </Headline>
              <Facts
                facts={[["Can be drawn", `${formatCount(kept)} of ${formatCount(vocabulary)}`]]}
              />
            </>
          )}
        </Measured>
      )}
      {!hasLabels(model) && (
        <Measured
          name="vocabulary"
          title={`All ${counted(vocabulary, "token")}`}
          note="in bins, by logit"
          lesson={`Above, how many tokens have each score. Below, the probability that they hold${
            settings ? `, at ${settings}` : ""
          }: softmax favours those on the right.${
            editsProbs(shown)
              ? " After your edit, a score is the log of the edited probability."
              : ""
          }`}
          sources={sources}
          offers={[sources.next.histogram]}
        >
          {({ next }) => (
            <Chart
              name="histogram"
              label="The histogram of the logits, and the probability in each bin"
              template={template}
              values={histogramValues(next.histogram, writes(model))}
              height={sized(290, 520)}
            />
          )}
        </Measured>
      )}
    </>
  );
}
