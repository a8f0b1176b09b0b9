/** One head's share by source token, or one MLP's by unit. */

import { seenKeys } from "../../../model/parts.ts";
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
import { blockTracer } from "../../../selection/trace/starts.ts";
import { largestShares, type Share, writerName } from "../../../widgets/shares.ts";
import { bySource, byUnit, logitSplit, type WhyProps } from "../../../widgets/data/by_source.ts";

const LISTED = 6;
/** Float32 sums in another order differ by less than this. */
const ROUNDING = 1e-3;

export const chosenKind = ({ sublayer }: Live): Share["sublayer"] =>
  shownPart.value.startsWith("mlp") ? "mlp" : sublayer;

export function chooseKind(kind: Share["sublayer"]): void {
  selection.part.value = kind === "mlp" ? "mlp.post" : `${kind}.pattern`;
}

export function Writer({ shown, goal }: WhyProps) {
  const { stack, block, sublayer, head, position, keys, mask } = shown;
  const kind = chosenKind(shown);
  const [mlp, cross] = [kind === "mlp", kind === "cross_attn"];
  const [start, stop] = mlp ? [0, Infinity] : seenKeys(mask, position, keys.length);
  const name = writerName({ block, sublayer: kind, head });
  const unit = (at: number) => ({
    label: `unit ${at}`,
    onPick: ifAble("trace", blockTracer(shown, "mlp.post", position, at)),
  });
  const source = (at: number) => ({
    label: <NumberedToken tokens={keys} position={start + at} />,
    onPick: ifAble("trace", blockTracer(shown, `${sublayer}.pattern`, head, position, start + at)),
  });
  const shares = (mlp ? byUnit : bySource)(shown, goal);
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
          <Options<Share["sublayer"]>
            label="Writer"
            options={stack
              ? [["attn", "Self"], ["cross_attn", "Cross-attention"], ["mlp", "MLP"]]
              : [["attn", `Block ${block}'s heads`], ["mlp", "Its MLP"]]}
            value={kind}
            onPick={chooseKind}
          />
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
