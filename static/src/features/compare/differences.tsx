/** The drawings side by side, and beside them what differs and what that buys. */

import type { ModelDescription } from "../../api/types.ts";
import { hasEncoder } from "../../model/parts.ts";
import { ColumnHeading } from "./column_heading.tsx";
import { BlockDrawing } from "./drawing.tsx";
import { linedUp } from "./lineup.ts";
import { behind, type Column, topic as chosenTopic } from "../../selection/compare.ts";
import { type Finding, findingsOf } from "../../model/roles/designs/topics.ts";

function Entry(
  { finding, models, open }: { finding: Finding; models: ModelDescription[]; open: boolean },
) {
  const { topic, choices, mark } = finding;
  const names = [...new Set(choices.map(({ name }) => name))];
  return (
    <li data-topic={topic.id} data-differs={mark > 0}>
      <h3>
        <button type="button" aria-expanded={open} onClick={() => (chosenTopic.value = topic.id)}>
          <span class="mark">{mark || (models.length > 1 ? "=" : "·")}</span>
          {topic.title}
          <span class="choices">{names.join(" / ")}</span>
        </button>
      </h3>
      {open && (
        <div class="finding">
          <p>
            {typeof topic.explanation === "string" ? topic.explanation : topic.explanation(names)}
          </p>
          <dl>
            {choices.map(({ name, figures }, index) => (
              <div key={index}>
                <dt>
                  {models[index].name} <b>{name}</b>
                </dt>
                <dd>{figures}</dd>
              </div>
            ))}
          </dl>
        </div>
      )}
    </li>
  );
}

/** It speaks only of the models that the server has described. */
function verdictOn(columns: Column[], findings: Finding[]): string {
  if (behind.value) return "Waiting for the server.";
  const lacking = columns.filter(({ model }) => !model).length;
  const shown = columns.length - lacking;
  if (shown < 2) {
    return lacking
      ? "Nothing to compare yet. Pick another model for each empty column."
      : "This server has one model. Build your own to set another beside it.";
  }
  const [who, count] = [
    lacking ? `The ${shown} drawn` : "They",
    findings.filter(({ mark }) => mark).length,
  ];
  return count
    ? `${who} differ in ${count} of ${findings.length} choices.`
    : `${who} make the same choices. Counts has their sizes.`;
}

export function Differences({ columns }: { columns: Column[] }) {
  const models = columns.flatMap(({ model }) => model ?? []);
  const [findings, rows] = [findingsOf(models), linedUp(models)];
  const chosen = findings.find(({ topic }) => topic.id === chosenTopic.value);
  const open = (chosen ?? findings.find(({ mark }) => mark) ?? findings[0]).topic.id;
  return (
    <div class="differences">
      <div class="drawings">
        {columns.map((column, index) => (
          <figure key={index} data-id={column.id}>
            <figcaption>
              <ColumnHeading column={column} index={index} />
            </figcaption>
            {column.model && (
              <BlockDrawing
                model={column.model}
                rows={rows[models.indexOf(column.model)]}
                findings={findings}
                open={open}
              />
            )}
          </figure>
        ))}
      </div>
      <div class="findings">
        <p class="verdict">{verdictOn(columns, findings)}</p>
        <ol>
          {models.length > 0 && findings.map((finding) => (
            <Entry
              key={finding.topic.id}
              finding={finding}
              models={models}
              open={finding.topic.id === open}
            />
          ))}
        </ol>
        <div class="key">
          {models.map(({ id, name, note }) => note && <p key={id}>{name}: {note}</p>)}
          <p>
            Read from the bottom up. A figure is a part's output width or its heads, and +b is a
            bias.{models.some(hasEncoder) &&
              " Of two towers, the decoder is drawn."}
          </p>
        </div>
      </div>
    </div>
  );
}
