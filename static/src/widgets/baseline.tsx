/** Choosing another model to set the run against, and to patch from. */

import type { ComponentChildren } from "preact";
import { formatDownload } from "../basics/numbers.ts";
import {
  alike,
  baselineId,
  dropBaseline,
  fromBaseline,
  nameOfModel,
  setBaseline,
  sourceModel,
} from "../selection/baseline.ts";
import { lacksWeights } from "../selection/catalogue.ts";
import { Hint } from "./fields.tsx";
import { Options } from "./pickers.tsx";

export function BaselineSelect({ onPick }: { onPick?(): void }) {
  const chosen = alike.value.find(({ id }) => id === baselineId.value)?.id ?? "";
  function pick(id: string) {
    onPick?.();
    if (id) setBaseline(id);
    else dropBaseline();
  }
  return (
    <select
      class="baseline-select"
      aria-label="Compare with"
      title="Another model of the same shape, such as the one that this was tuned from"
      value={chosen}
      onChange={(event) => pick(event.currentTarget.value)}
    >
      <option value="">No other model</option>
      {alike.value.map((other) => (
        <option key={other.id} value={other.id}>
          {other.name}
          {lacksWeights(other) &&
            ` (download${other.download_bytes ? ` ${formatDownload(other.download_bytes)}` : ""})`}
        </option>
      ))}
    </select>
  );
}

/** Around a second prompt's field, which the baseline can take the place of. */
export function PatchSource({ children }: { children: ComponentChildren }) {
  return (
    <>
      {baselineId.value && (
        <Options
          label="Patch from"
          options={[[false, "A second prompt"], [true, "The baseline"]]}
          value={fromBaseline.value}
          onPick={(on: boolean) => (fromBaseline.value = on)}
        />
      )}
      {sourceModel.value
        ? <Hint>{nameOfModel(sourceModel.value)} runs the same tokens, and gives the values.</Hint>
        : children}
    </>
  );
}
