/** A logit's lead, split into what each part wrote to the stream. */

import { batch } from "@preact/signals";
import { hasStep, outputPart, withRole } from "../../../model/parts.ts";
import { greatest, sum } from "../../../basics/arrays.ts";
import { followed } from "../../../widgets/controls/token_text.tsx";
import { can, whyNot } from "../../../api/backend.ts";
import { Legend } from "../../../widgets/marks/mosaic.tsx";
import { Headline, Measured } from "../../../widgets/section.tsx";
import { editsProbs, isEdited, type Live, type PanelProps } from "../../../selection/inspector.ts";
import * as selection from "../../../selection/selection.ts";
import { counted, formatCompact } from "../../../basics/numbers.ts";
import { digits } from "../../../basics/digits.ts";
import { type Entry, Ledger } from "../../../widgets/ledger.tsx";
import { Word } from "../../../widgets/place.tsx";
import { tracer } from "../../../selection/trace/starts.ts";
import { askWhy, goal as chosenGoal } from "../../../selection/trace/state.ts";
import { GoalChoice } from "../../../widgets/word_choice.tsx";
import { WriterMap } from "./map.tsx";
import { largestShares, type Share, sharesOf, writerName } from "../../../widgets/shares.ts";
import { logitSplit, type WhyProps } from "../../../widgets/data/by_source.ts";
import { chooseKind, chosenKind, Writer } from "./writer.tsx";
import { sampling } from "../../../selection/shown.ts";
import { answerWords } from "../../../model/roles/answers.ts";
import { chancesOf, isUnread } from "../../../model/task.ts";
import { capitalised } from "../../../basics/visible.ts";

const LISTED = 8;

/** A gap between two logits is the logarithm of their odds. */
function odds(shown: Live, gap: number): string {
  if (chancesOf(shown.model) !== "softmax") return "";
  const times = Math.exp(Math.abs(gap));
  const settings = selection.samplingInWords(sampling());
  const before = editsProbs(shown) ? "your edit to the probabilities" : settings;
  const words = `${formatCompact(times)} times ${gap < 0 ? "less" : "as"} likely`;
  return times < 1e12 ? ` (${words}${before && `, before ${before}`})` : "";
}

function choose(shown: Live, { block, role, head }: Share): void {
  batch(() => {
    selection.block.value = block;
    chooseKind(shown, role);
    if (role !== "mlp") selection.head.value = head;
  });
}

function Sum({ shown, goal }: WhyProps) {
  const { model, blocks, position, tower: { has_source: crosses } } = shown;
  const [heads, logits] = [blocks * model.sizes.head, outputPart(model, "logits")!];
  const [{ at, noun, entry }, contest] = [answerWords(model), chancesOf(model) === "softmax"];
  const held = hasStep(model, "sum_norm") || hasStep(model, "output_norm")
    ? "each norm's"
    : "the final norm's";
  const logit = (id: number) => (
    <button
      type="button"
      class="traces"
      disabled={!can("trace")}
      title={whyNot("trace") ?? "Trace this logit"}
      onClick={() => tracer(shown, logits.name, position)(id)}
    >
      <Word shown={shown} id={id} />
    </button>
  );
  return (
    <Measured
      name="logit-split"
      title={<>{capitalised(at)} {followed(shown)}</>}
      note={hasStep(model, "head_layer") ? "direct effect, not exact" : "direct effect"}
      sources={{ split: logitSplit(shown, goal) }}
      controls={<GoalChoice {...{ shown, goal }} />}
    >
      {({ split }) => {
        if (split.total === null) {return (
            <p class="lesson">A logit here is NaN or infinite, so there are no shares.</p>
          );}
        const rows: (Entry | false)[] = [
          { label: "Embedding", value: split.embed },
          !!withRole(shown, "token_type") && { label: "Token type", value: split.type_embed },
          !!withRole(shown, "positions") &&
          { label: "Positions", value: split.pos_embed },
          {
            label: counted(heads, crosses ? "self-attention head" : "head"),
            value: sum(split.heads.flat()),
          },
          crosses &&
          { label: counted(heads, "cross-attention head"), value: sum(split.cross_heads.flat()) },
          { label: counted(blocks, "MLP"), value: sum(split.mlps) },
          split.biases !== 0 && { label: "Biases", value: split.biases },
          isEdited(shown) && { label: "Edits", value: split.edits },
          !!split.caveat && { label: "Remainder", value: split.remainder },
        ];
        return (
          <>
            <Headline value={digits(split.total)}>
              is the logit of {logit(goal.toward)}
              {goal.against === null
                ? contest && ` less the mean logit of all ${entry}s`
                : <>{" less that of "}{logit(goal.against)}{odds(shown, split.total)}</>}. Who wrote
              it?
            </Headline>
            {isUnread(model, shown.run, position) && (
              <p class="lesson">The model's own answer is not read at this token.</p>
            )}
            <Ledger
              rows={rows.filter((row) => row !== false)}
              total={{ label: "Sum", value: split.total }}
            />
            {split.caveat && <p class="lesson caveat">{split.caveat}</p>}
            <p class="footnote">
              Each part adds to the stream, and so to this score. This is the direct effect, with
              {" "}
              {held} scale{logits.op === "cap" ? " and the cap's ratio" : ""}{" "}
              held fixed. What a part does by way of later blocks is counted as theirs{crosses &&
                ", and the encoder's work as cross-attention's"}.
              {goal.against === null && contest &&
                ` The mean is taken away because only gaps between logits decide the ${noun}.`}
            </p>
          </>
        );
      }}
    </Measured>
  );
}

function Writers({ shown, goal }: WhyProps) {
  const sources = { split: logitSplit(shown, goal) };
  const kind = chosenKind(shown);
  const chosen = ({ block, role, head }: Share) =>
    block === shown.block && role === kind && (kind === "mlp" || head === shown.head);
  const entry = (share: Share) => ({
    label: writerName(share),
    selected: chosen(share),
    onPick() {
      choose(shown, share);
      document.querySelector(".inspector .writer")!.scrollIntoView({ block: "nearest" });
    },
  });
  return (
    <>
      <Measured
        name="largest-writers"
        title="The largest writers"
        note="click one"
        sources={sources}
      >
        {({ split }) => {
          const shares = sharesOf(split);
          const values = shares.map(({ value }) => value);
          return (
            <Ledger
              rows={largestShares(values, LISTED, "writer", (place) => entry(shares[place]))}
              total={{ label: `All ${values.length}`, value: sum(values) }}
            />
          );
        }}
      </Measured>
      <Measured
        name="writer-map"
        title="Each head and MLP"
        note="blocks up; click one"
        sources={sources}
      >
        {({ split }) => {
          const range = greatest([...split.heads, ...split.cross_heads].flat()) ||
            greatest(split.mlps) || 1;
          return (
            <>
              <WriterMap
                shares={sharesOf(split)}
                {...{ range, chosen }}
                onPick={(share) => choose(shown, share)}
              />
              <Legend
                range={range}
                note={`Orange is for the ${answerWords(shown.model).noun}, and blue against.`}
              />
            </>
          );
        }}
      </Measured>
      <Writer {...{ shown, goal }} />
    </>
  );
}

export function WhyView({ shown }: PanelProps) {
  const goal = chosenGoal.value;
  if (shown.tower.is_source) {
    return (
      <div class="section">
        <p class="lesson">
          The encoder writes to no logit itself. It acts through the decoder's cross-attention.
        </p>
        <button type="button" class="button small" onClick={() => askWhy()}>
          Go to the decoder
        </button>
      </div>
    );
  }
  if (!goal) return <p class="section footnote" data-behind>Computing…</p>;
  return (
    <>
      <Sum {...{ shown, goal }} />
      <Writers {...{ shown, goal }} />
    </>
  );
}
