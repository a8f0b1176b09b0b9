/** The strongest threads, the MLPs that matter, and the selected thread's path. */

import { useSignal } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { formatPercent } from "../../basics/numbers.ts";
import { mlpNoun } from "../../model/roles/mixture.ts";
import { blockWords } from "../../selection/edits/words.ts";
import { behind } from "../../selection/paths/measuring.ts";
import { openBlock, type Picture, selectThread } from "../../selection/paths/picture.ts";
import { ending, noThreads, opposes } from "../../selection/paths/sentences.ts";
import { cellOf, keyOf, type Mlp, strength, type Thread } from "../../selection/paths/threads.ts";
import {
  apart,
  bare,
  effectWords,
  headNumber,
  looker,
  looksInSource,
  threadWords,
} from "../../selection/paths/words.ts";
import { Section } from "../../widgets/section.tsx";
import { pathsSource } from "./offer.ts";
import { Said } from "./said.tsx";

const LISTED = 5;

interface RowProps {
  drawn: Picture;
  of: Thread | Mlp;
  lead: ComponentChildren;
  title: string;
  onPick(): void;
  children: ComponentChildren;
}

/** Threads and MLPs share one scale. */
function Row({ drawn, of, lead, title, onPick, children }: RowProps) {
  const reach = Math.max(...[...drawn.threads, ...drawn.mlps].map(strength));
  const weighs = drawn.answer.mode === "attention";
  return (
    <li
      data-sign={weighs ? undefined : Math.sign(of.effect ?? 0)}
      data-measured={weighs || of.measured}
    >
      <button
        type="button"
        title={title}
        aria-pressed={"head" in of ? of === drawn.selected : undefined}
        onClick={onPick}
      >
        <span class="lead">{lead}</span>
        <span class="whom">{children}</span>
        <i style={{ "--share": strength(of) / reach }} />
        <b>{weighs ? formatPercent(strength(of), 0) : effectWords(of)}</b>
      </button>
    </li>
  );
}

function brief({ shown: { run } }: Picture, at: number, inSource: boolean): string {
  const { before, word, after } = apart(inSource ? run.source : run.tokens, at);
  return before + bare(word) + after;
}

export function Strongest({ drawn }: { drawn: Picture }) {
  const all = useSignal(false);
  const { threads, answer, selected, shown: { run } } = drawn;
  const awake = threads.filter(({ parked }) => !parked).slice(0, LISTED);
  const listed = threads.filter((own) => all.value || awake.includes(own) || own === selected);
  const passed = threads.slice(0, threads.indexOf(awake.at(-1)!) + 1)
    .filter((own) => !listed.includes(own)).length;
  return (
    <Section
      name="strongest-threads"
      title="Strongest threads"
      lesson={!threads.length && noThreads(drawn)}
      offers={[pathsSource(drawn)]}
      note={threads.length > awake.length && (
        <button
          type="button"
          class="quiet"
          aria-expanded={all.value}
          onClick={() => (all.value = !all.value)}
        >
          {all.value ? "Fewer" : `All ${threads.length}`}
        </button>
      )}
    >
      <ol class="effect-rows">
        <li class="columns" aria-hidden="true" hidden={!threads.length}>
          <span>Head</span>
          <span class="whom">Looks from → at</span>
          <span>{answer.mode === "effect" ? "Effect" : "Weight"}</span>
        </li>
        {listed.map((thread) => (
          <Row
            key={keyOf(cellOf(thread))}
            drawn={drawn}
            of={thread}
            lead={headNumber(thread)}
            title={threadWords(run, thread) + (opposes(drawn, thread) ? ", and opposes it" : "")}
            onPick={() => selectThread(thread)}
          >
            <small>{brief(drawn, thread.token, thread.stack === "encoder")}</small>
            <small class="arrow">{thread.parked ? "parks on" : "→"}</small>
            <span>{brief(drawn, thread.source, looksInSource(thread))}</span>
          </Row>
        ))}
      </ol>
      {passed > 0 && (
        <p class="footnote">And {passed} as strong, but merely parked on the first token.</p>
      )}
    </Section>
  );
}

export function Mlps({ drawn }: { drawn: Picture }) {
  const { mlps, second, shown: { model, run } } = drawn;
  if (!mlps.length) return null;
  return (
    <Section
      name="mlps-that-matter"
      title="MLPs that matter"
      note={`each ${second ? "patched" : "cut"} at one token`}
    >
      <ol class="effect-rows">
        {mlps.map((mlp) => (
          <Row
            key={`${mlp.name} ${mlp.token}`}
            drawn={drawn}
            of={mlp}
            lead={`${mlp.stack === "encoder" ? "E" : "Block"} ${mlp.block}`}
            title={`Open ${blockWords(mlp)}'s ${mlpNoun({ ...mlp, model })} at ${looker(run, mlp)}`}
            onPick={() => behind.value || openBlock(mlp)}
          >
            <small class="arrow">at</small>
            <span>{brief(drawn, mlp.token, mlp.stack === "encoder")}</span>
          </Row>
        ))}
      </ol>
    </Section>
  );
}

export function Path({ drawn }: { drawn: Picture }) {
  const { path, answer, selected } = drawn;
  if (!path.length || answer.mode !== "effect") return null;
  return (
    <Section name="thread-path" title="The selected thread's path" note="from the tokens up">
      <ol>
        {path.map(({ thread, sentence }) => (
          <li key={keyOf(cellOf(thread))} aria-current={thread === selected}>
            <Said>{sentence}</Said>{" "}
            <small>
              head {headNumber(thread)},{" "}
              <span data-sign={Math.sign(thread.effect ?? 0)}>{effectWords(thread)}</span>
            </small>
          </li>
        ))}
      </ol>
      <p class="footnote">
        {ending(drawn, path.at(-1)!.thread)}
        {path.length > 1 && " Each step is the strongest thread that meets the next at a token. " +
            "Their effects are taken one at a time, which does not prove that one feeds the next."}
      </p>
    </Section>
  );
}
