import type { ComponentChildren } from "preact";

interface Props {
  name: string;
  title: ComponentChildren;
  note?: ComponentChildren;
  /** The button that offers this section's data. */
  data?: ComponentChildren;
  children: ComponentChildren;
}

export function Section({ name, title, note, data, children }: Props) {
  return (
    <section class={`section ${name}`}>
      <header>
        <h3>{title}</h3>
        <p>{note}</p>
        {data}
      </header>
      {children}
    </section>
  );
}

export type Fact = [label: string, value: string];

export function Facts({ facts }: { facts: Fact[] }) {
  return (
    <dl class="facts">
      {facts.map(([label, value]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
