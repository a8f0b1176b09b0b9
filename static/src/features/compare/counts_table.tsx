/** Every model's sizes, and each count with the formula that gives it. */

import type { ModelDescription } from "../../api/types.ts";
import { formatBytes, formatCount, formatFlops } from "../../basics/numbers.ts";
import { type Column, recounting } from "../../selection/compare.ts";
import { ColumnHeading } from "./column_heading.tsx";
import { merged } from "./merged.ts";

const ROUNDED = { parameters: null, bytes: formatBytes, flops: formatFlops };

function Worked({ count }: { count?: ModelDescription["worked_counts"][number] }) {
  if (!count) return <p class="none">None</p>;
  const [{ text, symbols, value }, rounded] = [count.formula, ROUNDED[count.unit]];
  // A line breaks only before a plus.
  const written = text.replaceAll("+ ", "+\u00a0");
  const numbers = written.replace(/[^\s+·()]+/g, (word) => formatCount(symbols?.[word] ?? +word));
  return (
    <div class="worked">
      <p class="symbols">{written}</p>
      <p class="numbers">{numbers.replaceAll("·", "\u202f×\u202f")}</p>
      <p class="total">
        <b>{formatCount(value)}</b>
        {rounded && <small>{rounded(value)}</small>}
      </p>
    </div>
  );
}

/** Where a count alone would mislead. */
function Remark({ model: { counts, design }, about }: { model: ModelDescription; about: string }) {
  const beyond = counts.kv_cache_bytes > 0 && counts.context_length > design.context!;
  return about === "kv_cache_bytes" && beyond && (
    <p class="none">Over its context of {formatCount(design.context!)}</p>
  );
}

/** With no experts, a model uses all of its parameters. */
const countOf = (own: ModelDescription["worked_counts"], key: string) =>
  own.find((count) => count.key === key) ??
    own.find((count) => key === "active_parameters" && count.key === "parameters");

export function CountsTable({ columns }: { columns: Column[] }) {
  const counts = columns.map(({ model }) => model?.worked_counts ?? []);
  const keys = merged(counts.map((own) => own.map(({ key }) => key)));
  return (
    <div
      class="counts-table"
      role="region"
      aria-label="Sizes and counts"
      tabIndex={0}
      data-behind={recounting.value}
    >
      <table>
        <thead>
          <tr>
            <th scope="col">Count</th>
            {columns.map((column, index) => (
              <th key={index} scope="col">
                <ColumnHeading column={column} index={index} />
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          <tr>
            <th scope="row">Sizes</th>
            {columns.map(({ model, name }, index) => (
              <td key={index} data-name={name}>
                <dl class="symbol-key">
                  {model?.symbols.map(({ title, axis, symbol, value }) => (
                    <div key={axis}>
                      <dt>{title}</dt>
                      <dd>
                        <var>{symbol}</var> {formatCount(value)}
                      </dd>
                    </div>
                  ))}
                </dl>
              </td>
            ))}
          </tr>
          {keys.map((key) => {
            const row = counts.map((own) => countOf(own, key));
            return (
              <tr key={key} data-count={key}>
                <th scope="row">{row.find((count) => count?.key === key)!.title}</th>
                {columns.map(({ model, name }, index) => (
                  <td key={index} data-name={name}>
                    {model && <Worked count={row[index]} />}
                    {model && <Remark model={model} about={key} />}
                  </td>
                ))}
              </tr>
            );
          })}
        </tbody>
      </table>
    </div>
  );
}
