import type { ComponentChildren, JSX } from "preact";
import { can } from "../../api/backend.ts";

type Props = { name: string; columns: string[] } & JSX.IntrinsicElements["table"];

/** Its children are its rows. */
export function Table({ name, columns, children, ...rest }: Props) {
  return (
    <table class={`table ${name}`} {...rest}>
      <thead>
        <tr>{columns.map((column) => <th key={column} scope="col">{column}</th>)}</tr>
      </thead>
      <tbody>{children}</tbody>
    </table>
  );
}

/** A number that opens its trace. */
export function Traceable({ trace, children }: { trace(): void; children: ComponentChildren }) {
  return (
    <button type="button" class="traces" disabled={!can("trace")} onClick={trace}>
      {children}
    </button>
  );
}
