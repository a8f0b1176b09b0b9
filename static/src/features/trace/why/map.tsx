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

const COLUMNS = { attention: "heads", cross_attention: "cross-attention", mlp: "MLP" };

/** The lists around it reach the same writers from the keyboard. */
export function WriterMap({ shares, range, chosen, onPick }: Props) {
  const rows = [...Map.groupBy(shares, ({ block }) => block)].reverse();
  const groups = [...Map.groupBy(rows[0][1], ({ role }) => role)];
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
          {groups.map(([role]) => (
            <div key={role}>{own.filter((each) => each.role === role).map(tile)}</div>
          ))}
        </>
      ))}
      <span />
      {groups.map(([role, heads]) => (
        <p key={role}>
          {role === "mlp"
            ? <span>{COLUMNS.mlp}</span>
            : heads.map(({ head }) => <span key={head}>{every(heads.length, 12, head)}</span>)}
          {role !== "mlp" && groups.length > 2 && <small>{COLUMNS[role]}</small>}
        </p>
      ))}
    </div>
  );
}
