/** One head's share by source token, or one MLP's by unit. */

import { findPart, patternIn, seenKeys, sublayerOf } from "../../../model/parts.ts";
import { mlpNoun, mlpPart, routerIn } from "../../../model/roles/mixture.ts";
import { ExpertShares } from "./experts.tsx";
import { sum } from "../../../basics/arrays.ts";
import { NumberedToken } from "../../../widgets/controls/token_text.tsx";
import { can, ifAble } from "../../../api/backend.ts";
import { HeadRange, Options } from "../../../widgets/pickers.tsx";
import { Measured } from "../../../widgets/section.tsx";
import type { Live } from "../../../selection/inspector.ts";
import * as selection from "../../../selection/selection.ts";
import { shownPart } from "../../../selection/shown.ts";
import { capitalised } from "../../../basics/visible.ts";
import { Ledger } from "../../../widgets/ledger.tsx";
import { ROUNDING } from "../../../selection/sweeps/map.ts";
import { tracer } from "../../../selection/trace/starts.ts";
import { largestShares, type Share, writerName } from "../../../widgets/shares.ts";
import { bySource, logitSplit, mlpShares, type WhyProps } from "../../../widgets/data/by_source.ts";

const LISTED = 6;

type Role = Share["role"];

export function chosenKind({ model, stack, block, cross }: Live): Role {
  const part = findPart(model, stack, block, shownPart.value);
  const inMlp = part && part.role !== "stream" && sublayerOf(model, part)?.role === "mlp";
  return inMlp ? "mlp" : cross ? "cross_attention" : "attention";
}

/** The part whose cells a writer's share is split among. */
const partOf = (shown: Live, role: Role) =>
  (role === "mlp" ? mlpPart(shown, "units") : patternIn(shown, role === "cross_attention"))!;

export function chooseKind(shown: Live, role: Role): void {
  selection.part.value = partOf(shown, role).short;
}

export function Writer({ shown, goal }: WhyProps) {
  const { tower, block, cross, head, position, keys, mask } = shown;
  const kind = chosenKind(shown);
  const mlp = kind === "mlp";
  const trace = (...index: number[]) =>
    ifAble("trace", tracer(shown, partOf(shown, kind).name, ...index));
  const [start, stop] = mlp ? [0, Infinity] : seenKeys(mask, position, keys.length);
  const name = writerName({ block, role: kind, head });
  const unit = (at: number) => ({ label: `unit ${at}`, onPick: trace(position, at) });
  const source = (at: number) => ({
    label: <NumberedToken tokens={keys} position={start + at} />,
    onPick: trace(head, position, start + at),
  });
  const writers = (
    <Options<Role>
      label="Writer"
      options={tower.has_source
        ? [["attention", "Self"], ["cross_attention", "Cross-attention"], ["mlp", "MLP"]]
        : [["attention", `Block ${block}'s heads`], ["mlp", `Its ${mlpNoun(shown)}`]]}
      value={kind}
      onPick={(role) => chooseKind(shown, role)}
    />
  );
  if (mlp && routerIn(shown)) return <ExpertShares {...{ shown, goal }} controls={writers} />;
  const shares = mlp ? mlpShares(shown, goal, "units") : bySource(shown, goal);
  const effect = selection.threads.value === "effect";
  return (
    <Measured
      name="writer"
      title={`${capitalised(name)}, by ${mlp ? "unit" : "source"}`}
      note={can("trace") && "click to trace"}
      sources={{ shares, split: logitSplit(shown, goal) }}
      offers={[shares]}
      edits={[mlp ? { kind: "mlp", block } : { kind: "head", block, head }]}
      controls={
        <>
          {writers}
          {!mlp && <HeadRange shown={shown} />}
        </>
      }
    >
      {({ shares: { values }, split }) => {
        const shares = (values as number[]).slice(start, stop);
        const whole = mlp
          ? split.mlps[block]
          : (cross ? split.cross_heads : split.heads)[block][head];
        const unexplained = whole - sum(shares);
        const rows = largestShares(shares, LISTED, mlp ? "unit" : "token", mlp ? unit : source);
        if (shown.recipe.edits?.length && Math.abs(unexplained) > ROUNDING) {
          rows.push({ label: `edits to this ${mlp ? "MLP" : "head"}`, value: unexplained });
        }
        return (
          <>
            <Ledger rows={rows} total={{ label: "Its share", value: whole }} />
            {!mlp && (
              <label class="check">
                <input
                  type="checkbox"
                  checked={effect}
                  onChange={() => (selection.threads.value = effect ? "attention" : "effect")}
                />
                Weight the drawing's threads by this effect
              </label>
            )}
          </>
        );
      }}
    </Measured>
  );
}
