import { useLayoutEffect, useRef } from "preact/hooks";
import { fetchTensor, type Tensor } from "../../api/client.ts";
import { headColour, toRgb } from "../../colour.ts";
import { resource } from "../../state/resource.ts";
import * as selection from "../../state/selection.ts";
import { type Shown, shownBlock, shownRun } from "../../state/shown.ts";
import { counted } from "../../text/numbers.ts";
import { DataOffer } from "./data_offer.tsx";
import { Section } from "./section.tsx";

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

  function nameCell({ offsetX, offsetY }: MouseEvent) {
    const [row, column] = [offsetY, offsetX].map((offset) =>
      Math.min(side - 1, Math.max(0, Math.floor(offset / canvas.current!.clientWidth * side)))
    );
    const weight = weights[row * side + column].toPrecision(4);
    canvas.current!.title =
      `Position ${span(row, side, tokens)} on ${span(column, side, tokens)}: ` +
      (tokens > side ? `at most ${weight}` : weight);
  }

  return <canvas ref={canvas} width={side} height={side} onMouseMove={nameCell} />;
}

/** Every head's pattern, grouped by the key/value head that it reads. */
export function Heads({ shown: { model, run, block, head: selected } }: { shown: Shown }) {
  const { heads, kv_heads } = model.spec;
  const loaded = run && thumbnails.value?.run.model === model.id ? thumbnails.value : null;
  const tokens = loaded?.run.tokens.length ?? 0;
  const group = heads / kv_heads;
  const columns = heads > 12 ? 8 : 6;

  const button = (head: number) => {
    const colour = headColour(head, heads);
    return (
      <button
        key={head}
        type="button"
        class="head"
        aria-label={`Head ${head}`}
        aria-pressed={head === selected}
        style={{ "--head": colour }}
        onClick={() => (selection.head.value = head)}
      >
        {run && (
          <span class="thumbnail">
            {loaded && (
              <Thumbnail pattern={loaded.pattern} tokens={tokens} head={head} colour={colour} />
            )}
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
      data={<DataOffer name={`blocks.${block}.attn.pattern`} />}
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
