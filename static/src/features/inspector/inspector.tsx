import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef } from "preact/hooks";
import type { Activation } from "../../model/activations.ts";
import { partsAt } from "../../model/parts.ts";
import { Icon, IconButton } from "../../widgets/controls/icon.tsx";
import { slots } from "../../widgets/slots.ts";
import { can } from "../../api/backend.ts";
import { wholeModel } from "../../selection/paths/link.ts";
import { baselineId, openMode } from "../../selection/baseline.ts";
import { perform, problems } from "../../selection/resource.ts";
import * as selection from "../../selection/selection.ts";
import { lagging, type Shown, shownPart } from "../../selection/shown.ts";
import { openTrace } from "../../selection/trace/starts.ts";
import { askWhy, steps } from "../../selection/trace/state.ts";
import { about, partOrKin } from "../../model/roles/about.ts";
import { Heads } from "./attention/heads.tsx";
import { onSource } from "./attention/keys.ts";
import { EditMenu, targetsOf } from "../../widgets/edit_menu.tsx";
import { Formula } from "../../widgets/formula.tsx";
import { Curve } from "../../widgets/marks/curve.tsx";
import { Tip } from "../../widgets/marks/tip.tsx";
import { PartMenu, Steering } from "./navigation.tsx";
import { Options } from "../../widgets/pickers.tsx";
import { Section } from "../../widgets/section.tsx";
import { BlockSizes, ModelSizes, PartSizes } from "./sizes.tsx";
import {
  FULL_ID,
  isEdited,
  type Mode,
  mode,
  type PanelProps,
  tab,
  traceView,
  wide,
} from "../../selection/inspector.ts";
import { HeadsPanel, isPattern, tabsOf } from "./topics.tsx";
import { BUFFER, InBuffer } from "./topics/buffer.tsx";
import { whyNone } from "../../selection/paths/measuring.ts";

type Props = PanelProps<Shown>;

function HowItWorks({ shown, part }: Props) {
  const { how } = about(shown.model, part);
  if (!how.length) return null;
  return (
    <Section name="how" title="How it works" note={isEdited(shown) && "without edits"}>
      <ol>{how.map((step) => <li key={step}>{step}</li>)}</ol>
    </Section>
  );
}

function Blueprint({ shown, part }: Props) {
  const { model, stack, block } = shown;
  const bend = partsAt(model, stack, block).find(({ op }) => op === "activation");
  return (
    <>
      {isPattern(part) && <Heads shown={shown} />}
      <HowItWorks shown={shown} part={part} />
      {bend && part.axes.includes("unit") && (
        <Section name="unit-curve" title="The activation curve">
          <Curve name={bend.settings.function as Activation} points={[]} />
        </Section>
      )}
      <PartSizes shown={shown} part={part} />
      {part.block !== null && <BlockSizes shown={shown} />}
      <ModelSizes model={model} />
    </>
  );
}

/** What scrolls. Each view and title opens at its top. */
function Page(
  { view, title, children }: { view: string; title?: string; children: ComponentChildren },
) {
  const scroller = useRef<HTMLDivElement>(null);
  useLayoutEffect(() => void scroller.current!.scrollTo(0, 0), [view, title]);
  return (
    <div ref={scroller} class="inspector-part" data-view={view}>
      {children}
      <Tip key={view} />
    </div>
  );
}

function About({ shown, part }: Props) {
  const { model, run, stack, block, sublayer } = shown;
  const { title, sentence, formula } = about(model, part);
  const tabs = tabsOf(part, shown);
  const [id, , Panel] = tabs.find(([id]) => id === tab.value) ?? tabs[0];
  const view = run ? id : "blueprint";
  const live = run && { ...shown, run };
  // Cross-attention's keys and values have a row for each token of the source.
  const ofSource = part.on_source && shown.tower.has_source && id !== "steps";
  const place = part.block === null ? part.stack : `${part.stack ?? "block"} ${block}`;
  return (
    <Page view={view} title={title}>
      <section class="section about" data-part={`${model.id} ${part.name}`}>
        <header>
          <PartMenu shown={shown} part={part} title={title} />
          {place && <span>{place}</span>}
          {run && <EditMenu targets={targetsOf(shown, part)} />}
        </header>
        <p>{sentence}</p>
        <Formula lines={formula} />
        {run && tabs.length > 1 && (
          <Options
            label="View"
            options={tabs.map(([id, name]) => [id, name])}
            value={id}
            onPick={(own) => (tab.value = own === tabs[0][0] ? null : own)}
          />
        )}
      </section>
      {/* Keyed, so that no section draws one model's numbers in another's shape. */}
      <div key={[model.id, stack, sublayer, view].join()} class="sections">
        {live && model.buffer.length > 0 && id !== BUFFER && <InBuffer shown={live} part={part} />}
        {live
          ? <Panel shown={ofSource ? onSource(live) : live} part={part} />
          : <Blueprint shown={shown} part={part} />}
        {run && Panel !== HeadsPanel && (
          <>
            <HowItWorks shown={shown} part={part} />
            <PartSizes shown={shown} part={part} />
          </>
        )}
      </div>
    </Page>
  );
}

/** That panel goes with its drawing, which the whole window would cover. */
const aboutWholeModel = () =>
  wholeModel.value && mode.value === "about" && !wide.value && !whyNone.value;

function Content({ shown, part }: Props) {
  const { model, run } = shown;
  if (run && aboutWholeModel()) {
    return (
      <Page view="paths">
        <slots.PathsPanel shown={{ ...shown, run }} />
      </Page>
    );
  }
  if (!run || openMode.value === "about") return <About shown={shown} part={part} />;
  if (mode.value === "baseline") {
    return (
      <Page view="baseline">
        <slots.BaselinePanel shown={{ ...shown, run }} />
      </Page>
    );
  }
  return mode.value === "trace"
    ? (
      <Page view={traceView.value}>
        <slots.TracePanel shown={{ ...shown, run }} part={part} />
      </Page>
    )
    : (
      <Page view="edit">
        <header class="section about">
          <h2>Edit the run</h2>
        </header>
        <div key={model.id} class="sections">
          <slots.EditPanel />
        </div>
      </Page>
    );
}

const MODES: [Mode, string][] = [["about", "About"], ["trace", "Trace"], ["edit", "Edit"], [
  "baseline",
  "Baseline",
]];

/** Only a run has numbers to trace or edit. */
function ModeSwitch({ shown, part }: Props) {
  const { run } = shown;
  if (!run) return <p class="footnote">A blueprint: shapes, and no numbers</p>;
  function pick(own: Mode) {
    if (own === "trace" && !can("trace") && !steps.value.length) askWhy();
    else if (own === "trace" && traceView.value === "cell" && can("trace")) {
      perform(() => openTrace({ ...shown, run: run! }, part));
    } else mode.value = own;
  }
  return (
    <Options<Mode>
      label="Inspector mode"
      options={MODES.filter(([own]) => own !== "baseline" || baselineId.value)}
      value={openMode.value}
      onPick={pick}
    />
  );
}

function WholeWindow({ header, children }: Record<"header" | "children", ComponentChildren>) {
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => dialog.current!.showModal(), []);
  function close() {
    selection.full.value = null;
    requestAnimationFrame(() => document.querySelector<HTMLElement>(".enlarge")?.focus());
  }
  return (
    <dialog ref={dialog} class="whole-window live" aria-label="Inspector" onClose={close}>
      <header>
        {header}
        <button type="button" class="button" title="Escape" onClick={close} autofocus>
          <Icon name="close" />Close
        </button>
      </header>
      {problems.value.map((problem) => <p key={problem} class="failure" role="alert">{problem}</p>)}
      <slots.BaselineBand />
      <slots.EditedBand />
      {children}
      <slots.LessonLayer inDialog />
    </dialog>
  );
}

export function Inspector({ shown }: { shown: Shown }) {
  // A part of another attention waits for that attention's numbers.
  const held = useRef(shownPart.value);
  if (!lagging.value) held.current = shownPart.value;
  // The selected part may belong to another design, such as a position table in Llama.
  const props = { shown, part: partOrKin(shown, held.current) ?? shown.pattern };
  const modes = <ModeSwitch {...props} />;
  const content = <Content {...props} />;
  return (
    <aside class={wide.value ? "inspector" : "inspector live"} aria-label="Inspector">
      {wide.value
        ? <WholeWindow header={<Steering {...props}>{modes}</Steering>}>{content}</WholeWindow>
        : (
          <>
            <div class="modes">
              {modes}
              {!aboutWholeModel() && (
                <IconButton
                  icon="enlarge"
                  class="quiet enlarge"
                  label="Use the whole window"
                  title="Use the whole window"
                  onClick={() => (selection.full.value = FULL_ID)}
                />
              )}
            </div>
            {content}
          </>
        )}
    </aside>
  );
}
