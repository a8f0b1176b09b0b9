/** Every model's sizes, and each count with the formula that gives it. */

import { formatCount } from "../text/numbers.ts";
import { ColumnHeading } from "./column_heading.tsx";
import { type Count, countsOf, inNumbers, inSymbols, SYMBOLS } from "./formulas.ts";
import { SIZES } from "./sizes.ts";
import type { Column } from "./state.ts";

function Worked({ count: { formula, total, rounded } }: { count: Count }) {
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
                  {model && SIZES.map(({ key, title, axis }) => (
                    <div key={key}>
                      <dt>{title}</dt>
                      <dd>
                        <var>{SYMBOLS[axis]}</var> {formatCount(model.spec[key])}
                      </dd>
                    </div>
                  ))}
                </dl>
              </td>
            ))}
          </tr>
          {counts.find(Boolean)?.map(({ key, title }, row) => (
            <tr key={key} data-count={key}>
              <th scope="row">{title}</th>
              {counts.map((own, index) => (
                <td key={index} data-name={columns[index].name}>
                  {own && <Worked count={own[row]} />}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
