/** One cell, taken apart. */

import { useLayoutEffect, useRef } from "preact/hooks";
import { followed } from "../panels/inspector/pickers.tsx";
import { Headline } from "../panels/inspector/section.tsx";
import type { Live, PanelProps } from "../panels/inspector/state.ts";
import { Bend } from "./bend.tsx";
import { Breadcrumb } from "./breadcrumb.tsx";
import { describe, locate } from "./cells.ts";
import { digits, unmasked } from "./digits.ts";
import { Picker } from "./picker.tsx";
import { Place } from "./place.tsx";
import { type Explanation, retrace, steps, termCount, traced, walk } from "./state.ts";
import { applied, grouped, inWords } from "./sums.ts";
import { Terms } from "./terms.tsx";
import { WeightView } from "./weight.tsx";
import { howItComes, titleOf } from "./words.ts";

function Value({ shown, explanation }: { shown: Live; explanation: Explanation }) {
  const { model, run } = shown;
  const { name, formula, terms, edited } = explanation;
  const [described, at] = [describe(model, run, name)!, locate(model, run, explanation)!];
  const [{ block }, value] = [described.part, digits(unmasked(explanation.value))];
  const joint = "one" in at ? "" : "vocabulary" in at || name.endsWith("mlp.post") ? " " : ", ";
  const masked = at.key > at.token;
  return (
    <>
      <Headline value={value}>
        <strong>
          {titleOf(name)}
          {joint}
          <Place shown={shown} at={at} />
        </strong>
        {"token" in at && ["vocabulary" in at ? " after " : ", for ", followed(shown, at.token)]}
        {block !== null && ` in block\u00a0${block}`}.
      </Headline>
      {!described.isWeight && (
        <p class="formula">
          <span>
            <b>{value}</b> = {inWords(formula, grouped(terms))}
          </span>
        </p>
      )}
      <p class="lesson">
        {masked && <b>Masked.</b>}
        {masked
          ? "That token comes later, so it cannot be seen: its score is −∞, and its weight 0."
          : howItComes(model.spec, described)}
        {edited && <b>Edited: the rows show what your edit did to it.</b>}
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
    applied(explanation.formula),
    unmasked(explanation.total),
  ];
  const behind = own.run !== shown.run || path !== steps.value || answer.terms !== termCount.value;
  return (
    <div class="arithmetic" data-behind={behind}>
      <section ref={heading} class="section cell" tabIndex={-1} aria-label="The traced number">
        <Value shown={own} explanation={explanation} />
      </section>
      {explanation.name in own.run.tensors
        ? (
          <Terms
            shown={own}
            explanation={explanation}
            onPick={(cell) => behind || retrace([...path, cell])}
          />
        )
        : <WeightView shown={own} cell={path.at(-1)!} />}
      {outer && Number.isFinite(total) && <Bend {...outer} x={total} y={explanation.value} />}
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
      <Picker {...{ shown, part }} cell={path.at(-1)} />
    </>
  );
}
