/** Every writer as a tile, with block 0 at the bottom as in the scene. */

import { diverging, toHex } from "../../../basics/colour.ts";
import { signedDigits } from "../../../basics/digits.ts";
import { type Share, writerName } from "../../../widgets/shares.ts";

interface Props {
  shares: Share[];
  range: number;
  chosen(share: Share): boolean;
  onPick(share: Share): void;
}

const COLUMNS = { attn: "heads", cross_attn: "cross-attention", mlp: "MLP" };

/** The lists around it reach the same writers from the keyboard. */
export function WriterMap({ shares, range, chosen, onPick }: Props) {
  const rows = [...Map.groupBy(shares, ({ block }) => block)].reverse();
  const groups = [...Map.groupBy(rows[0][1], ({ sublayer }) => sublayer)];
  const every = (count: number, most: number, at: number) =>
    at % Math.ceil(count / most) === 0 && at;
  const tile = (share: Share) => (
    <i
      key={share.head}
      title={`${writerName(share)}: ${signedDigits(share.value)}`}
      data-selected={chosen(share)}
      style={{ background: toHex(diverging(share.value, range)) }}
      onClick={() => onPick(share)}
    />
  );
  const columns = groups.map(([, { length }]) => `minmax(2em, ${length}fr)`).join(" ");
  return (
    <div
      class="writer-tiles"
      role="img"
      aria-label="Every head and MLP of every block"
      style={{ "--blocks": rows.length, gridTemplateColumns: `1.4em ${columns}` }}
    >
      {rows.map(([block, own]) => (
        <>
          <span>{every(rows.length, 16, block)}</span>
          {groups.map(([sublayer]) => (
            <div key={sublayer}>{own.filter((each) => each.sublayer === sublayer).map(tile)}</div>
          ))}
        </>
      ))}
      <span />
      {groups.map(([sublayer, heads]) => (
        <p key={sublayer}>
          {sublayer === "mlp"
            ? <span>{COLUMNS.mlp}</span>
            : heads.map(({ head }) => <span key={head}>{every(heads.length, 12, head)}</span>)}
          {sublayer !== "mlp" && groups.length > 2 && <small>{COLUMNS[sublayer]}</small>}
        </p>
      ))}
    </div>
  );
}
