import type { Tensor } from "../../../api/client.ts";
import { upTo } from "../../../basics/arrays.ts";
import { headColour, toRgb } from "../../../basics/colour.ts";
import type { Shown } from "../../../selection/shown.ts";
import { counted } from "../../../basics/numbers.ts";
import { useLatest, useLoaded } from "../../../widgets/data/loaded.ts";
import { tensor } from "../../../widgets/data/sources.ts";
import { usePixels } from "../../../widgets/marks/pixels.ts";
import { HeadButton } from "../../../widgets/pickers.tsx";
import { sized } from "../../../selection/inspector.ts";
import { tipped } from "../../../widgets/marks/tip.tsx";
import { headRoles, NAMES, roleOf } from "../../../widgets/data/head_roles.ts";
import { hasRoles, inTower } from "./roles.ts";
import { Section } from "../../../widgets/section.tsx";

/** The most cells along a thumbnail's side: about one for each of its pixels. */
const SIDE = 40;

/** The first and last of the positions that one cell along a side stands for. */
function span(cell: number, side: number, tokens: number): string {
  const [first, next] = [cell, cell + 1].map((edge) => Math.floor(edge * tokens / side));
  return next - first > 1 ? `${first}–${next - 1}` : `${first}`;
}

function Thumbnail(
  { pattern, tokens, head, colour }: {
    pattern: Tensor;
    /** How many queries and keys it was pooled from. */
    tokens: number[];
    head: number;
    colour: string;
  },
) {
  const [[, rows, columns], [queries, keys]] = [pattern.shape, tokens];
  const weights = pattern.values.subarray(head * rows * columns, (head + 1) * rows * columns);

  const rgb = toRgb(colour);
  const paint = (cell: number) => [...rgb, 255 * Math.sqrt(weights[cell])];
  const canvas = usePixels(weights.length, paint, [pattern, head, colour]);

  function nameCell(across: number, down: number) {
    const [row, column] = [Math.floor(down * rows), Math.floor(across * columns)];
    const weight = weights[row * columns + column].toPrecision(4);
    return `position ${span(row, rows, queries)} on ${span(column, columns, keys)}: ` +
      (queries > rows || keys > columns ? `at most ${weight}` : weight);
  }

  return <canvas ref={canvas} width={columns} height={rows} {...tipped(nameCell)} />;
}

/** Every head's pattern, grouped by the key/value head that it reads. */
export function Heads({ shown, small }: { shown: Shown; small?: boolean }) {
  const { model, run, block, head: selected } = shown;
  const { heads, kv_heads } = model.spec;
  const live = run && { ...shown, run };
  const measured = useLatest(
    useLoaded({ ...live && hasRoles(live) && { scores: headRoles(live) } }),
  );
  const scores = measured?.scores && inTower(shown, measured.scores);
  const source = live && tensor(live, shown.pattern.name, undefined, [heads, SIDE, SIDE]);
  const pattern = useLoaded({ ...source && { source } })?.source;
  // The last thumbnails stay until the next are ready.
  const loaded = useLatest(
    pattern && { pattern, tokens: run!.tensors[shown.pattern.name].slice(1) },
  );
  const group = heads / kv_heads;
  const most = heads > 12 || small && heads <= 8
    ? sized(8, heads > 12 ? 8 : 4)
    : sized(heads === 8 ? 4 : 6, group > 1 ? 6 : 4);
  // Whole groups to a row, so that none leaves a gap.
  const columns = group > most ? most : most - most % group;

  const button = (head: number) => {
    const colour = headColour(head, heads);
    const role = scores && roleOf(scores, block, head);
    return (
      <HeadButton
        key={head}
        {...{ shown, head }}
        title={role
          ? `Measured: ${scores[role][block][head].toFixed(2)} of its weight goes to ${
            NAMES[role].target
          }`
          : undefined}
      >
        {run && (
          <span class="thumbnail">
            {loaded && <Thumbnail {...{ ...loaded, head, colour }} />}
            {role && <span class="badge" data-text={NAMES[role].badge} />}
          </span>
        )}
      </HeadButton>
    );
  };

  return (
    <Section
      name={small ? "heads small" : "heads"}
      title={counted(heads, "head")}
      note={run
        ? (
          <>
            rows look at columns: 0<i
              class="ramp"
              style={{ color: headColour(selected, heads) }}
            />1
          </>
        )
        : `${model.spec.head_width} channels each`}
      offers={source ? [source] : undefined}
    >
      <div
        class="head-grid"
        data-behind={!!loaded && !pattern}
        style={{ "--columns": columns, "--group": Math.min(group, columns) }}
      >
        {upTo(kv_heads).map((shared) =>
          group === 1 ? button(shared) : (
            <div
              key={shared}
              class="head-group"
              role="group"
              aria-label={`Key/value head ${shared}`}
            >
              {upTo(group).map((member) => button(shared * group + member))}
              <small>{group > 2 ? "share key/value head" : "share K/V"} {shared}</small>
            </div>
          )
        )}
      </div>
      {loaded && Math.max(...loaded.tokens) > SIDE && (
        <p class="footnote">Pooled to {SIDE}×{SIDE}, keeping the largest weights.</p>
      )}
    </Section>
  );
}
