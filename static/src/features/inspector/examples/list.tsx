/** What the panels for a unit's and a head's examples share. */

import type { ComponentChildren } from "preact";
import { useLayoutEffect } from "preact/hooks";
import { can } from "../../../api/backend.ts";
import type { SurveyState } from "../../../api/surveys.ts";
import { formatValue } from "../../../basics/numbers.ts";
import { lineText, visibleText } from "../../../basics/visible.ts";
import { amendAddress } from "../../../selection/history.ts";
import type { Live } from "../../../selection/inspector.ts";
import { lagging, stale } from "../../../selection/shown.ts";
import { type Example, runExample, survey } from "../../../selection/survey.ts";
import { Section } from "../../../widgets/section.tsx";
import { SurveyButton } from "../../../widgets/survey_button.tsx";
import { batch, type Signal } from "@preact/signals";

/** Puts the page's own choices in the link, so that they outlast the prompt, and a lesson has them. */
export function usePinned(...choices: [Signal<number | null>, number | null | undefined][]): void {
  const open = choices.filter(([chosen, shown]) => chosen.value === null && shown != null);
  const isBehind = lagging.value || stale.value;
  useLayoutEffect(() => {
    if (!open.length || isBehind) return;
    amendAddress(() => batch(() => open.forEach(([chosen, shown]) => (chosen.value = shown!))));
  });
}

/** A lesson's file has no more of a passage than is shown. */
export const passages = can("run");

/** The Python that gets the same survey. */
export const surveyIn = ({ own }: SurveyState) =>
  own
    ? "survey = model.survey()"
    : 'survey = exploded.Survey.open("survey.npz", model)  # Give the path of your survey.';

interface Props {
  title: string;
  /** What a survey would show here. */
  gives: string;
  children(state: SurveyState): ComponentChildren;
}

/** Its children, or the way to a survey. */
export function Surveyed({ title, gives, children }: Props) {
  const state = survey.value;
  if (!state) return <p class="section footnote" data-behind>Computing…</p>;
  if (state.tokens) return <>{children(state)}</>;
  return (
    <Section
      name="survey-offer"
      title={title}
      lesson={`A survey reads a body of text, and ${gives}.`}
    >
      {!can("run") ? <p class="footnote">This lesson was made without one.</p> : (
        <>
          {state.why_not ? <p class="lesson">{state.why_not}</p> : (
            <>
              <SurveyButton>Survey its own writing</SurveyButton>
              <p class="footnote">It takes about a minute for a small model, and is kept.</p>
            </>
          )}
          <p class="footnote">
            For your own text, run <code>exploded survey FILES</code>, and start the server with
            {" "}
            <code>--survey</code>.
          </p>
        </>
      )}
    </Section>
  );
}

function Excerpt({ example: { excerpt } }: { example: Example }) {
  return (
    <span class="excerpt">
      {excerpt.map(({ text, kind }, at) => {
        if (kind === "context" || kind === "gap") return <bdi key={at}>{lineText(text)}</bdi>;
        const word = text.replace(/^ (?=\S)/, "");
        return (
          <bdi key={at}>
            {word !== text && " "}
            <mark data-kind={kind}>{visibleText(word)}</mark>
          </bdi>
        );
      })}
    </span>
  );
}

interface ListProps {
  shown: Live;
  examples: Example[];
  /** The colour of an example's token. */
  fill(example: Example): string;
}

export function ExampleList({ shown, examples, fill }: ListProps) {
  const running = shown.tokens.map(({ id }) => id).join();
  return (
    <ol class="example-list">
      {examples.map((example, at) => {
        const row = (
          <>
            <Excerpt example={example} />
            <span class="value" title={example.value.toPrecision(7)}>
              {formatValue(example.value)}
            </span>
          </>
        );
        const isShown = example.ids.join() === running && example.position === shown.position;
        return (
          <li key={at} style={{ "--fill": fill(example) }}>
            {passages
              ? (
                <button
                  type="button"
                  aria-current={isShown}
                  onClick={() => runExample(shown, example)}
                >
                  {row}
                </button>
              )
              : <p>{row}</p>}
          </li>
        );
      })}
    </ol>
  );
}
