/** One head's share by source token, or one MLP's by unit. */

import { TokenName } from "../../controls/token_text.tsx";
import { HeadRange, Options } from "../../panels/inspector/pickers.tsx";
import { Measured } from "../../panels/inspector/section.tsx";
import * as selection from "../../state/selection.ts";
import { Ledger } from "../ledger.tsx";
import { blockTracer } from "../starts.ts";
import { largestShares, total } from "./shares.ts";
import { bySource, byUnit, logitSplit, type WhyProps } from "./sources.ts";

const LISTED = 6;
/** Float32 sums in another order differ by less than this. */
const ROUNDING = 1e-3;

export const mlpChosen = () => selection.part.value.startsWith("mlp");
export const chooseMlp = (
  mlp: boolean,
) => (selection.part.value = mlp ? "mlp.post" : "attn.pattern");

export function Writer({ shown, goal }: WhyProps) {
  const { block, head, position, run: { tokens } } = shown;
  const mlp = mlpChosen();
  const unit = (at: number) => ({
    label: `unit ${at}`,
    onPick: blockTracer(shown, "mlp.post", position, at),
  });
  const source = (at: number) => ({
    label: (
      <>
        <code>{at}</code>
        <TokenName tokens={tokens} position={at} />
      </>
    ),
    onPick: blockTracer(shown, "attn.pattern", head, position, at),
  });
  const effect = selection.threads.value === "effect";
  return (
    <Measured
      name="writer"
      title={mlp ? `MLP ${block}, by unit` : `Head ${block}.${head}, by source`}
      note="click to trace"
      sources={{ shares: (mlp ? byUnit : bySource)(shown, goal), split: logitSplit(shown, goal) }}
      edits={[mlp ? { kind: "mlp", block } : { kind: "head", block, head }]}
      controls={
        <>
          <Options
            label="Writer"
            options={[[false, `Block ${block}'s heads`], [true, "Its MLP"]]}
            value={mlp}
            onPick={chooseMlp}
          />
          {!mlp && <HeadRange shown={shown} />}
        </>
      }
    >
      {({ shares: { values }, split }) => {
        const shares = (values as number[]).slice(0, mlp ? undefined : position + 1);
        const whole = mlp ? split.mlps[block] : split.heads[block][head];
        const unexplained = whole - total(shares);
        const rows = largestShares(shares, LISTED, mlp ? "unit" : "token", mlp ? unit : source);
        if (shown.recipe.edits?.length && Math.abs(unexplained) > ROUNDING) {
          rows.push({ label: "edits to this head", value: unexplained });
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
