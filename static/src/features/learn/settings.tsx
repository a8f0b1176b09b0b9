/** The task, the model's settings, and the two ways to look closer. */

import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import { whyNot } from "../../api/backend.ts";
import { formatCount } from "../../basics/numbers.ts";
import { asOnePress } from "../../basics/one_press.ts";
import { lineText, visibleText } from "../../basics/visible.ts";
import * as link from "../../selection/learn/link.ts";
import { perform } from "../../selection/resource.ts";
import { Icon, IconButton } from "../../widgets/controls/icon.tsx";
import { Toggle } from "../../widgets/controls/toggle.tsx";
import { Needs } from "../../widgets/needs.tsx";
import { canOpen, openStep } from "./opening.ts";
import { pause } from "./playback.ts";
import { heads, markingOf, prompt, promptRefusal } from "./sights.ts";
import { playSlowly } from "./slow/state.ts";
import { TASKS } from "./tasks.ts";
import { editingText } from "./text_editor.tsx";
import {
  change,
  choices,
  current,
  curve,
  length,
  runId,
  startAgain,
  usualSteps,
} from "./training.ts";

const RATES = [0.0005, 0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.2, 1, 1000];

/** The prompt, with the task's own reading of it. */
function Example() {
  if (!curve.value || promptRefusal.value) return <div class="learn-example" />;
  const letters = [...prompt.value];
  const { stretches } = markingOf(link.training.value.task, curve.value.plan, prompt.value);
  const named = (at: number) => stretches.some(({ start, stop }) => start <= at && at < stop);
  return (
    <div class="learn-example" style={{ "--letters": letters.length + 1 }} aria-hidden="true">
      {letters.map((letter, at) => (
        <span key={at} class={!named(at) ? "aside" : letter === letters.at(-1) ? "asks" : ""}>
          {visibleText(letter)}
        </span>
      ))}
      <b>?</b>
      {stretches.map(({ start, stop, name }) => (
        <small key={name} style={{ gridColumn: `${start + 1} / ${stop + 1}` }}>{name}</small>
      ))}
    </div>
  );
}

function Sample() {
  const written = curve.value?.points.slice(0, current.value + 1).findLast(({ sample }) => sample);
  return !written ? null : (
    <figure class="learn-sample">
      <figcaption>
        At step {written.number} it writes
        <button type="button" class="quiet" onClick={() => (editingText.value = true)}>
          Change the text
        </button>
      </figcaption>
      <p>
        <span>{lineText(curve.value!.plan.prompt)}</span>
        {lineText(written.sample!)}
      </p>
    </figure>
  );
}

function Task() {
  const { task } = link.training.value;
  return (
    <section>
      <h2>The task</h2>
      <select
        class="learn-task"
        aria-label="Task"
        value={task}
        onChange={(event) => change({ task: event.currentTarget.value as link.Task })}
      >
        {Object.entries(TASKS).map(([id, { name }]) => <option key={id} value={id}>{name}</option>)}
      </select>
      <p class="learn-about">{TASKS[task].about}</p>
      {task !== "text"
        ? <Example />
        : curve.value
        ? <Sample />
        : link.ownText.value && (
          <button type="button" class="button" onClick={() => (editingText.value = true)}>
            Change the text
          </button>
        )}
    </section>
  );
}

function Row({ name, children }: { name: string; children: ComponentChildren }) {
  return (
    <div class="learn-row">
      <span>{name}</span>
      {children}
    </div>
  );
}

function Among(
  { name, among, value, onPick }: {
    name: string;
    among: number[];
    value: number;
    onPick(value: number): void;
  },
) {
  return (
    <Row name={name}>
      <select
        aria-label={name}
        value={value}
        onChange={(event) => onPick(+event.currentTarget.value)}
      >
        {[...new Set([...among, value])].sort((a, b) => a - b)
          .map((each) => <option key={each} value={each}>{each}</option>)}
      </select>
    </Row>
  );
}

function Seed({ seed, most }: { seed: number; most: number }) {
  const field = useRef<HTMLInputElement>(null);
  // Only when it changes: each step of a playback would otherwise undo what is being typed.
  useLayoutEffect(() => void (field.current!.valueAsNumber = seed), [seed]);
  return (
    <Row name="Seed">
      <div class="learn-seed">
        <input
          ref={field}
          type="number"
          aria-label="Seed"
          required
          min={0}
          max={most}
          onChange={({ currentTarget }) =>
            currentTarget.reportValidity() && change({ seed: currentTarget.valueAsNumber })}
        />
        <IconButton
          icon="dice"
          label="Another seed"
          title="Another seed"
          onClick={() => change({ seed: (seed + 1 + Math.floor(Math.random() * 999)) % 1000 })}
        />
      </div>
    </Row>
  );
}

function Model() {
  const [settings, limits] = [link.training.value, choices.value];
  if (!limits) return <section />;
  const sizes = (name: string, setting: "blocks" | "heads") => (
    <Row name={name}>
      <Toggle
        label={name}
        options={limits[setting].map((count) => [count, `${count}`])}
        value={settings[setting]}
        onPick={(count) => change({ [setting]: count })}
      />
    </Row>
  );
  return (
    <section>
      <h2>
        The model
        {curve.value && (
          <span>
            <b>{formatCount(curve.value.plan.parameters)}</b> parameters
          </span>
        )}
      </h2>
      {sizes("Blocks", "blocks")}
      {sizes("Heads", "heads")}
      <Among
        name="Learning rate"
        among={RATES}
        value={settings.learning_rate}
        onPick={(learning_rate) => change({ learning_rate })}
      />
      <Seed seed={settings.seed} most={limits.most_seed} />
      <Among
        name="Steps"
        among={[usualSteps.value!, ...link.LONGER]}
        value={length.value}
        onPick={(count) => (link.steps.value = count === usualSteps.value ? null : count)}
      />
      <button type="button" class="button learn-again" onClick={() => (pause(), startAgain())}>
        <Icon name="reset" /> Start again
      </button>
    </section>
  );
}

function Closer() {
  const [run, step] = [runId.value, current.value];
  const held = !!run && canOpen(run, step);
  const acts = (able: boolean, action: () => Promise<void>) => ({
    "aria-disabled": !able,
    title: run && !held ? whyNot("models") : undefined,
    onClick() {
      if (!able) return;
      asOnePress();
      pause();
      perform(action);
    },
  });
  return (
    <section class="learn-closer">
      <h2>Look closer</h2>
      <button type="button" class="button" {...acts(held, () => playSlowly(run!, step))}>
        <Icon name="step" /> One step, slowly
      </button>
      <p class="learn-phases" aria-hidden="true">
        {link.PHASES.flatMap((phase, at) => [at > 0 && <Icon key={at} name="right" />, phase])}
      </p>
      <button
        type="button"
        class="button primary"
        {...acts(
          held && !promptRefusal.value,
          () => openStep(run!, step, prompt.value, heads.value),
        )}
      >
        Open this model <Icon name="right" />
      </button>
      <p>
        {run && !held
          ? "This file holds only the saved step's model."
          : `Take it apart, as it is at step ${formatCount(step)}.`}
      </p>
    </section>
  );
}

export function SettingsPanel() {
  return (
    <aside class="learn-settings" aria-label="Training">
      <Needs ability="train">
        <Task />
        <Model />
      </Needs>
      <Closer />
    </aside>
  );
}
