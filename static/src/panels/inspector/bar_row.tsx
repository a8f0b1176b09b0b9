import type { ComponentChildren } from "preact";
import { Meter } from "../../controls/meter.tsx";

interface Props {
  label: ComponentChildren;
  /** The bar's length, from 0 to 1. */
  share: number;
  value: string;
  /** The exact value. */
  title: string;
  kind: "strong" | "weak" | "rest";
}

export function BarRow({ label, share, value, title, kind }: Props) {
  return (
    <li class={`bar-row ${kind}`} title={title}>
      <span class="label">{label}</span>
      <Meter share={share} />
      <span class="value">{value}</span>
    </li>
  );
}
