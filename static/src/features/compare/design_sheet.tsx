/** "Build your own": a design's choices, beside the blueprint that they make. */

import { useSignal } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import { isDesign } from "../../api/client.ts";
import type { Counts, ModelDescription } from "../../api/types.ts";
import { can } from "../../api/backend.ts";
import { Needs } from "../../widgets/needs.tsx";
import { pane } from "../../selection/selection.ts";
import { stale } from "../../selection/shown.ts";
import { formatBytes, formatCompact, formatCount, formatFlops } from "../../basics/numbers.ts";
import { SWITCHES } from "../../model/roles/designs/choices.ts";
import { CloseButton, closeSheet } from "./close.tsx";
import {
  choices,
  choose,
  compareDraft,
  designOf,
  discardDraft,
  original,
  refusal,
  replaced,
  startFrom,
  unanswered,
} from "./draft.ts";
import { ModelSelect } from "./model_select.tsx";
import { type Design, type Size, sizeIn, SIZES } from "./sizes.ts";
import { Toggle } from "../../widgets/controls/toggle.tsx";

/** Two longer counts would not fit side by side. */
const fitted = (count: number) => count < 1e11 ? formatCount(count) : formatCompact(count);

const TOTALS: [Exclude<keyof Counts, "number_type">, string, (total: number) => string][] = [
  ["parameters", "Parameters", fitted],
  ["active_parameters", "Active", fitted],
  ["block_parameters", "One block", fitted],
  ["weight_bytes", "Weights", formatBytes],
  ["kv_cache_bytes_per_token", "KV / token", formatBytes],
  ["flops_per_token", "Work / token", formatFlops],
];

function SizeField({ size, design, text }: { size: Size; design: Design; text: string }) {
  const { key, title, follows } = size;
  const [typing, read] = [useSignal(false), sizeIn(text)];
  const value = read ?? design[key];
  // The preset's own value stays a stop, so that the slider can go back to it.
  const own = key === "vocabulary" || key === "units" ? original.value?.design[key] : undefined;
  const stops = [...new Set([...size.stops(design, choices.value!), own ?? value, value])]
    .sort((a, b) => a - b);
  const stop = stops.indexOf(value);
  const slide = (to: number) => choose(key, follows?.value(design) === to ? "" : String(to));
  return (
    <div class="field slider">
      <label for={`design-${key}`}>{title}</label>
      <input
        type="range"
        aria-label={`${title} slider`}
        aria-valuetext={formatCount(value)}
        max={stops.length - 1}
        value={stop}
        style={{ "--share": stop / (stops.length - 1 || 1) }}
        onInput={({ currentTarget }) => slide(stops[currentTarget.valueAsNumber])}
      />
      <input
        id={`design-${key}`}
        type="text"
        inputMode="numeric"
        autocomplete="off"
        value={typing.value ? text : String(read ?? text)}
        aria-invalid={!!text && read === null}
        placeholder={String(design[key])}
        title={`Left empty: ${follows?.words ?? "as it started"}`}
        onBlur={() => (typing.value = false)}
        onInput={({ currentTarget }) => {
          typing.value = true;
          choose(key, currentTarget.value);
        }}
      />
    </div>
  );
}

function Totals({ model }: { model: ModelDescription }) {
  const first = original.value;
  const models = isDesign(model.id) && first && first.id !== model.id
    ? [isDesign(first.id) ? { ...first, name: "Before" } : first, model]
    : [model];
  const sparse = models.some(({ counts }) => counts.active_parameters < counts.parameters);
  const rows = TOTALS.filter(([key]) => sparse || key !== "active_parameters");
  return (
    <table class="totals" data-behind={stale.value || unanswered.value}>
      <thead>
        <tr>
          <th scope="col">As {model.counts.number_type}</th>
          {models.map(({ id, name }) => <th key={id} scope="col">{name}</th>)}
        </tr>
      </thead>
      <tbody>
        {rows.map(([key, title, format]) => (
          <tr key={key} data-count={key}>
            <th scope="row">{title}</th>
            {models.map(({ id, counts }) => (
              <td key={id}>{counts[key] ? format(counts[key]) : "None"}</td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

export function DesignSheet({ model }: { model: ModelDescription }) {
  const panel = useRef<HTMLElement>(null);
  useEffect(() => {
    const opener = document.activeElement as HTMLElement;
    // In a narrow window its pane has to come to the front first.
    const hidden = !panel.current!.checkVisibility();
    if (hidden) pane.value = "inspector";
    const frame = requestAnimationFrame(() =>
      panel.current!.matches(":focus-within") || panel.current!.focus()
    );
    return () => {
      cancelAnimationFrame(frame);
      if (hidden) pane.value = "stage";
      discardDraft();
      opener.focus();
    };
  }, []);
  function onKeyDown(event: KeyboardEvent) {
    if (event.key !== "Escape") return;
    event.preventDefault();
    closeSheet();
  }
  const [entered, first] = [choices.value!, original.value];
  const hasExperts = designOf(model).experts > 0;
  const lost = first?.design_leaves_out ?? [];
  const changed = first?.id === model.id ? "" : ", changed";
  return (
    <aside
      ref={panel}
      class="design-sheet"
      aria-labelledby="design-title"
      tabIndex={-1}
      onKeyDown={onKeyDown}
    >
      <header>
        <h2 id="design-title">Build your own</h2>
        <CloseButton />
      </header>
      <div class="fields" tabIndex={can("design") ? undefined : 0}>
        <Needs ability="design">
          <div class="field">
            <span>Start from</span>
            <ModelSelect
              label="Start from"
              other={first ? first.name + changed : "Pick a preset"}
              value={isDesign(model.id) ? "" : model.id}
              onPick={startFrom}
            />
          </div>
          {SIZES.filter(({ applies }) => applies?.(designOf(model)) ?? true).map((size) => (
            <SizeField
              key={size.key}
              size={size}
              design={designOf(model)}
              text={entered[size.key]}
            />
          ))}
          {SWITCHES.filter(([key]) => !(hasExperts && key === "gated")).map((
            [key, title, options],
          ) => (
            <div key={key} class="field">
              <span>{title}</span>
              {options.length > 2
                ? (
                  <select
                    class="model-select"
                    aria-label={title}
                    value={entered[key]}
                    onChange={({ currentTarget }) => choose(key, currentTarget.value)}
                  >
                    {options.map(([value, name]) => (
                      <option key={value} value={value}>{name}</option>
                    ))}
                  </select>
                )
                : (
                  <Toggle
                    label={title}
                    options={options}
                    value={entered[key]}
                    onPick={(value) => choose(key, value)}
                  />
                )}
            </div>
          ))}
          <p class="key">
            A grey size follows the others until you set it.{hasExperts &&
              " Each expert is a gated MLP of that many units, with no biases."}
            {lost.length > 0 &&
              ` A design does not keep ${first!.name}'s ${
                new Intl.ListFormat("en-GB").format(lost)
              }.`}
          </p>
        </Needs>
      </div>
      <footer>
        <p class="refusal" role="alert">
          {refusal.value && `${refusal.value} The last design that worked is shown.`}
        </p>
        <Totals model={model} />
        {can("design") && (
          <button
            type="button"
            class="button primary"
            onClick={compareDraft}
          >
            {replaced.value ? "Change its column" : "Add to the comparison"}
          </button>
        )}
      </footer>
    </aside>
  );
}
