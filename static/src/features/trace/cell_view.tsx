/** One cell, taken apart. */

import { useLayoutEffect, useRef } from "preact/hooks";
import { isMasked, outputPart } from "../../model/parts.ts";
import { blockWords } from "../../selection/edits/words.ts";
import { can, whyNot } from "../../api/backend.ts";
import { Headline } from "../../widgets/section.tsx";
import type { Live, PanelProps } from "../../selection/inspector.ts";
import { Bend } from "./bend.tsx";
import { Breadcrumb } from "./breadcrumb.tsx";
import { describe, locate } from "../../model/cells.ts";
import { Chance } from "./chance.tsx";
import { digits } from "../../basics/digits.ts";
import { ThroughEdits } from "./edited.tsx";
import { Picker } from "./picker.tsx";
import { Place, TokenOn } from "../../widgets/place.tsx";
import {
  type Explanation,
  retrace,
  steps,
  termCount,
  traced,
  walk,
} from "../../selection/trace/state.ts";
import { applied, grouped, inWords } from "./sums.ts";
import { Terms } from "./terms.tsx";
import { WeightView } from "./weight.tsx";
import { howItComes, titleOf } from "../../model/roles/words.ts";
import { answerWords } from "../../model/roles/answers.ts";
import { isAnswerAxis } from "../../model/task.ts";

const unedited = ({ edits, value }: Explanation) => edits[0]?.before ?? value;

function Value({ shown, explanation }: { shown: Live; explanation: Explanation }) {
  const { model, run } = shown;
  const { name, unedited_formula: formula, terms, edited } = explanation;
  const [described, at] = [describe(model, run, name)!, locate(model, run, explanation)!];
  const [{ part }, value] = [described, digits(explanation.value)];
  const { stack, block } = part;
  const isAnswer = Object.keys(at).some(isAnswerAxis);
  const joint = "one" in at
    ? ""
    : isAnswer || name === part.name && part.role === "units"
    ? " "
    : ", ";
  const passesOnNorm = part.op === "same" &&
    describe(model, run, part.reads[0])!.part.role === "norm";
  const masked = isMasked(part.mask, at.token, at.key);
  const where = block !== null
    ? blockWords({ stack, block }).replace(/ (?=\d)/, "\u00a0")
    : stack && !described.isWeight && `the ${stack}`;
  return (
    <>
      <Headline value={value}>
        <strong>
          {titleOf(model, name)}
          {joint}
          <Place {...{ shown, part, at }} />
        </strong>
        {"token" in at && (
          <>
            {isAnswer ? ` ${answerWords(model).at} ` : ", for "}
            <TokenOn {...{ shown, part, at }} />
          </>
        )}
        {where && ` in ${where}`}.
      </Headline>
      {!described.isWeight && (
        <p class="formula">
          <span>
            {edited && "Before the edit, "}
            <b>{digits(unedited(explanation))}</b> ={" "}
            {passesOnNorm ? "norm's output" : inWords(model, formula, grouped(terms))}
          </span>
        </p>
      )}
      <p class="lesson">
        {masked && <b>Masked.</b>}
        {masked && " "}
        {masked
          ? `That token ${
            at.key > at.token ? "comes later" : "is outside this block's window"
          }, so it cannot be seen: its score is −∞, and its weight 0.`
          : howItComes(model, described, terms[0].factors[0]?.name !== "given")}
        {Number.isNaN(explanation.value) && (
          <b>
            {" It is NaN or infinite. Follow the terms that are too, back to where that began."}
          </b>
        )}
        {edited && " "}
        {edited && <b>Edited: your edit then makes it {value}.</b>}
      </p>
    </>
  );
}

function Arithmetic({ shown }: { shown: Live }) {
  const heading = useRef<HTMLElement>(null);
  const answer = traced.value?.shown.model.id === shown.model.id ? traced.value : null;
  // The control that led here has gone, or now means something else.
  useLayoutEffect(() => {
    const focused = document.activeElement;
    if (focused === document.body || focused?.closest(".terms")) {
      heading.current?.focus({ preventScroll: true });
    }
    heading.current?.closest(".inspector-part")?.scrollTo(0, 0);
  }, [answer?.path]);
  if (!answer) return <p class="section footnote" data-behind>Computing…</p>;

  const { path, explanation } = answer;
  const [own, outer, total] = [
    answer.shown,
    applied(explanation.unedited_formula),
    explanation.total,
  ];
  const behind = own.run !== shown.run || path !== steps.value || answer.terms !== termCount.value;
  return (
    <div class="arithmetic" data-behind={behind}>
      {explanation.name === outputPart(own.model, "probabilities")?.name && (
        <Chance shown={own} index={explanation.index} />
      )}
      <section ref={heading} class="section cell" tabIndex={-1} aria-label="The traced number">
        <Value shown={own} explanation={explanation} />
      </section>
      {explanation.edited && <ThroughEdits edits={explanation.edits} />}
      {explanation.name in own.run.tensors
        ? (
          <Terms
            shown={own}
            explanation={explanation}
            onPick={(cell) => behind || retrace([...path, cell])}
          />
        )
        : <WeightView shown={own} cell={path.at(-1)!} />}
      {outer && Number.isFinite(total + unedited(explanation)) && (
        <Bend {...outer} x={total} y={unedited(explanation)} />
      )}
    </div>
  );
}

export function CellView({ shown, part }: PanelProps) {
  const path = steps.value;
  return (
    <>
      {path.length < walk.value.length && (
        <p class="section lesson" role="status">
          This run has no <code>{walk.value[path.length].name}</code>{" "}
          at that index, so the walk stops short of it.
        </p>
      )}
      {path.length > 0 && <Breadcrumb shown={shown} path={path} />}
      {path.length > 0 && <Arithmetic shown={shown} />}
      {!can("retrace")
        ? <p class="section footnote">{whyNot("retrace")}</p>
        : <Picker {...{ shown, part }} cell={path.at(-1)} />}
    </>
  );
}
