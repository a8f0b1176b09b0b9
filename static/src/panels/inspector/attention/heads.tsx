import { computed } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { askModel, fetchTensor, type Tensor } from "../../../api/client.ts";
import { headColour, toRgb } from "../../../colour.ts";
import { resource } from "../../../state/resource.ts";
import * as selection from "../../../state/selection.ts";
import { type Shown, shownBlock, shownRun } from "../../../state/shown.ts";
import { counted } from "../../../text/numbers.ts";
import { inBlock } from "../data/sources.ts";
import { sized } from "../state.ts";
import { tipped } from "../marks/tip.tsx";
import { NAMES, roleOf } from "./roles.ts";
import { Section } from "../section.tsx";

/** The most cells along a thumbnail's side: about one for each of its pixels. */
const SIDE = 40;

const thumbnails = resource((abort) => {
  const [run, block] = [shownRun.value, shownBlock.value];
  if (!run) return null;
  const name = `blocks.${block}.attn.pattern`;
  const [heads] = run.tensors[name];
  return fetchTensor(run, name, { fit: [heads, SIDE, SIDE] }, abort)
    .then((pattern) => ({ run, block, pattern }));
});

const runningModel = computed(() => shownRun.value?.model);

const measured = resource((abort) => {
  const id = runningModel.value;
  return id ? askModel(id, "head-roles", {}, abort).then((scores) => ({ id, scores })) : null;
});

/** The first and last of the positions that one cell along a side stands for. */
function span(cell: number, side: number, tokens: number): string {
  const [first, next] = [cell, cell + 1].map((edge) => Math.floor(edge * tokens / side));
  return next - first > 1 ? `${first}–${next - 1}` : `${first}`;
}

function Thumbnail(
  { pattern, tokens, head, colour }: {
    pattern: Tensor;
    tokens: number;
    head: number;
    colour: string;
  },
) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const [, side] = pattern.shape;
  const weights = pattern.values.subarray(head * side ** 2, (head + 1) * side ** 2);

  useLayoutEffect(() => {
    const image = new ImageData(side, side);
    const rgb = toRgb(colour);
    weights.forEach((weight, cell) => image.data.set([...rgb, 255 * Math.sqrt(weight)], cell * 4));
    canvas.current!.getContext("2d")!.putImageData(image, 0, 0);
  }, [pattern, head, colour]);

  function nameCell(across: number, down: number) {
    const [row, column] = [down, across].map((share) => Math.floor(share * side));
    const weight = weights[row * side + column].toPrecision(4);
    return `position ${span(row, side, tokens)} on ${span(column, side, tokens)}: ` +
      (tokens > side ? `at most ${weight}` : weight);
  }

  return <canvas ref={canvas} width={side} height={side} {...tipped(nameCell)} />;
}

/** Every head's pattern, grouped by the key/value head that it reads. */
export function Heads({ shown }: { shown: Shown }) {
  const { model, run, block, head: selected } = shown;
  const scores = measured.value?.id === model.id ? measured.value.scores : null;
  const { heads, kv_heads } = model.spec;
  const loaded = run && thumbnails.value?.run.model === model.id ? thumbnails.value : null;
  const tokens = loaded?.run.tokens.length ?? 0;
  const group = heads / kv_heads;
  const most = heads > 12 ? 8 : sized(6, group > 1 ? 6 : 4);
  // Whole groups to a row, so that none leaves a gap.
  const columns = group > most ? most : most - most % group;

  const button = (head: number) => {
    const colour = headColour(head, heads);
    const role = scores && roleOf(scores, block, head);
    return (
      <button
        key={head}
        type="button"
        class="head"
        aria-label={`Head ${head}`}
        title={role
          ? `Measured: ${scores[role][block][head].toFixed(2)} of its weight goes to ${
            NAMES[role].target
          }`
          : undefined}
        aria-pressed={head === selected}
        style={{ "--head": colour }}
        onClick={() => (selection.head.value = head)}
      >
        {run && (
          <span class="thumbnail">
            {loaded && (
              <Thumbnail pattern={loaded.pattern} tokens={tokens} head={head} colour={colour} />
            )}
            {role && <span class="badge" data-text={NAMES[role].badge} />}
          </span>
        )}
        <span class="number">{head}</span>
      </button>
    );
  };

  return (
    <Section
      name="heads"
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
      offers={run ? [inBlock({ ...shown, run }, "attn.pattern")] : undefined}
    >
      <div
        class="head-grid"
        data-behind={Boolean(loaded && (loaded.run !== run || loaded.block !== block))}
        style={{ "--columns": columns, "--group": Math.min(group, columns) }}
      >
        {Array.from({ length: kv_heads }, (_, shared) =>
          group === 1 ? button(shared) : (
            <div
              key={shared}
              class="head-group"
              role="group"
              aria-label={`Key/value head ${shared}`}
            >
              {Array.from({ length: group }, (_, member) => button(shared * group + member))}
              <small>share key/value head {shared}</small>
            </div>
          ))}
      </div>
      {tokens > SIDE && (
        <p class="footnote">Pooled to {SIDE}×{SIDE}, keeping the largest weights.</p>
      )}
    </Section>
  );
}
