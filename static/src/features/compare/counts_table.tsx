/** Every model's sizes, and each count with the formula that gives it. */

import type { Spec } from "../../api/types.ts";
import { formatCount } from "../../basics/numbers.ts";
import { ColumnHeading } from "./column_heading.tsx";
import { type Count, countsOf, inNumbers, inSymbols, SYMBOLS } from "./formulas.ts";
import { SIZES } from "./sizes.ts";
import type { Column } from "../../selection/compare.ts";

function sizesOf(spec: Spec) {
  const sizes = SIZES.map(({ key, title, axis }) => ({ title, axis, value: spec[key] ?? 0 }));
  const buckets = { title: "Buckets", axis: "bucket" as const, value: spec.buckets?.count ?? 0 };
  // A block alone has rows of x where others have tokens.
  return [...sizes, buckets].filter(({ axis, value }) =>
    value && !(spec.bare && (axis === "vocabulary" || axis === "position"))
  );
}

function Worked({ count: { formula, total, rounded } }: { count: Count }) {
  if (!total) return <p class="none">None</p>;
  return (
    <div class="worked">
      <p class="symbols">{inSymbols(formula)}</p>
      <p class="numbers">{inNumbers(formula)}</p>
      <p class="total">
        <b>{formatCount(total)}</b>
        {rounded && <small>{rounded}</small>}
      </p>
    </div>
  );
}

export function CountsTable({ columns }: { columns: Column[] }) {
  const counts = columns.map(({ model }) => model && countsOf(model));
  return (
    <div class="counts-table" role="region" aria-label="Sizes and counts" tabIndex={0}>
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
                  {model && sizesOf(model.spec).map(({ title, axis, value }) => (
                    <div key={axis}>
                      <dt>{title}</dt>
                      <dd>
                        <var>{SYMBOLS[axis]}</var> {formatCount(value)}
                      </dd>
                    </div>
                  ))}
                </dl>
              </td>
            ))}
          </tr>
          {counts.find(Boolean)?.map(({ key, title }, row) =>
            counts.some((own) => own?.[row].total) && (
              <tr key={key} data-count={key}>
                <th scope="row">{title}</th>
                {counts.map((own, index) => (
                  <td key={index} data-name={columns[index].name}>
                    {own && <Worked count={own[row]} />}
                  </td>
                ))}
              </tr>
            )
          )}
        </tbody>
      </table>
    </div>
  );
}
