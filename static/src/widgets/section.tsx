import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";
import type { Tensor } from "../api/npy.ts";
import type { Target } from "../selection/edits/edit.ts";
import { NotHeld } from "../api/abilities.ts";
import { type Loaded, useAnswer, useLoaded } from "./data/loaded.ts";
import { DataOffer } from "./data/offer.tsx";
import type { Source } from "./data/sources.ts";
import { EditMenu } from "./edit_menu.tsx";

interface Props {
  name: string;
  title: ComponentChildren;
  note?: ComponentChildren;
  /** How to read it. */
  lesson?: ComponentChildren;
  offers?: Source[];
  edits?: Target[];
}

export function Section(
  { name, title, note, lesson, offers, edits, children }: Props & { children: ComponentChildren },
) {
  return (
    <section class={`section ${name}`}>
      <header>
        <h3>{title}</h3>
        <p>{note}</p>
        {edits && <EditMenu targets={edits} />}
        {!!offers?.length && <DataOffer sources={offers} />}
      </header>
      {lesson && <p class="lesson">{lesson}</p>}
      {children}
    </section>
  );
}

function EditedNote({ label, edited }: { label: string; edited: Source<Tensor> }) {
  const marks = useLoaded({ edited })?.edited.values;
  if (!marks?.includes(1)) return null;
  return (
    <p class="lesson edited-note">
      <b>Edited:</b> {marks.includes(0) && "some of "}
      <code>{label}</code> is as your edit left it, and not as the rule here would make it.
    </p>
  );
}

interface MeasuredProps<S extends Record<string, Source>> extends Props {
  sources: S;
  /** The sources that it presents as following from a rule, which an edit to them breaks. */
  results?: (keyof S)[];
  /** Stays live while the numbers load. */
  controls?: ComponentChildren;
  children: (data: Loaded<S>) => ComponentChildren;
}

/** A section that loads and offers its sources. Its last drawing stays until the next is ready. */
export function Measured<S extends Record<string, Source>>(
  { sources, results, controls, children, ...section }: MeasuredProps<S>,
) {
  const data = useAnswer(sources);
  const drawing = useRef<ComponentChildren>(<p class="footnote">Computing…</p>);
  const lacking = data instanceof NotHeld;
  if (data) {
    drawing.current = lacking ? <p class="footnote not-held">{data.message}</p> : children(data);
  }
  return (
    <Section offers={Object.values(sources)} {...section} {...lacking && { offers: undefined }}>
      {controls}
      {results?.map((key) => {
        const { label, edited } = sources[key] ?? {};
        return edited && <EditedNote key={label} label={label} edited={edited} />;
      })}
      <div class="numbers" data-behind={!data}>{drawing.current}</div>
    </Section>
  );
}

export type Fact = [label: string, value: string];

export function Facts({ facts }: { facts: Fact[] }) {
  return (
    <dl class="facts">
      {facts.map(([label, value], at) => (
        <div key={at}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}

/** The one number that a section comes to. */
export function Headline({ value, children }: { value: string; children: ComponentChildren }) {
  return (
    <p class="headline">
      <b>{value}</b>
      <span>{children}</span>
    </p>
  );
}
