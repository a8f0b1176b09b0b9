/** Where each weight of the packed block lies in its one buffer. */

import type { ModelDescription, PartDescription } from "../../../api/types.ts";
import { product } from "../../../basics/arrays.ts";
import { showPart } from "../../../selection/actions.ts";
import { formatCount as n, formatShape } from "../../../basics/numbers.ts";
import { saveFile } from "../../../basics/save.ts";
import { Table } from "../../../widgets/marks/table.tsx";
import { type Fact, Facts, Section } from "../../../widgets/section.tsx";
import { type PanelProps, tab } from "../../../selection/inspector.ts";

const FLOAT_BYTES = 4;
export const BUFFER = "buffer";

type Segment = ModelDescription["buffer"][number];

const floats = ({ shape }: Segment) => product(shape);
const totalFloats = ({ buffer }: ModelDescription) =>
  buffer.at(-1)!.offset + floats(buffer.at(-1)!);

/** The last part to read a weight: the heads' writes only borrow the output projection's. */
const ownerOf = ({ parts }: ModelDescription, weight: string) =>
  parts.findLast(({ weights }) => weights.some(({ name }) => name === weight))!;

const uses = (part: PartDescription, weight: string) =>
  part.weights.some(({ name }) => name === weight) ||
  // A norm's parts share its gain and bias, which have the name of its step.
  (["divisor", "normalized"].includes(part.role) && weight.includes(`.${part.step}.`));

const holds = (segment: Segment, part: PartDescription) =>
  segment.weights.some((weight) => uses(part, weight));

function Strip({ shown: { model }, part }: PanelProps) {
  return (
    <figure class="buffer-strip">
      {/* The table has the same links, for the keyboard. */}
      <div role="img" aria-label="The buffer's segments, in order">
        {model.buffer.map((segment) => (
          <span
            key={segment.offset}
            title={`${segment.title}: ${n(floats(segment))} floats from ${n(segment.offset)}`}
            data-matrix={segment.shape.length > 1}
            data-selected={holds(segment, part)}
            style={{ flexGrow: floats(segment) }}
            onClick={() => showPart(ownerOf(model, segment.weights[0]).name)}
          >
            {segment.shape.length > 1 &&
              segment.title.replace(/^Attention output| weight$/g, (own) =>
                own[0] === "A" ? "O" : "")}
          </span>
        ))}
      </div>
      <figcaption class="footnote">
        <span>0</span>
        <span>vectors are drawn wider</span>
        <span>{n(totalFloats(model))}</span>
      </figcaption>
    </figure>
  );
}

function offsetsAsCsv({ buffer }: ModelDescription): Blob {
  const lines = buffer.map((own) =>
    [own.title, own.shape.join("x"), floats(own), own.offset, own.offset * FLOAT_BYTES].join()
  );
  return new Blob([["segment,shape,floats,offset_floats,offset_bytes", ...lines, ""].join("\r\n")]);
}

export function BufferPanel({ shown, part }: PanelProps) {
  const { model } = shown;
  const link = (weight: string, text: string) => (
    <button
      key={weight}
      type="button"
      onClick={() => showPart(ownerOf(model, weight).name)}
    >
      {text}
    </button>
  );
  return (
    <Section
      name="buffer broad"
      title="The weight buffer"
      note={
        <button
          type="button"
          class="quiet"
          onClick={() => saveFile("buffer.csv", offsetsAsCsv(model))}
        >
          Save CSV
        </button>
      }
      lesson={`One array of ${n(totalFloats(model))} float32 values, or ${
        n(totalFloats(model) * FLOAT_BYTES)
      } bytes. A matrix is row-major, (in, out). The QKV columns are Q, then K, then V, each head by head.`}
    >
      <Strip shown={shown} part={part} />
      <Table name="buffer-table" columns={["segment", "from float", "from byte"]}>
        {model.buffer.map((segment) => (
          <tr key={segment.offset} data-selected={holds(segment, part)}>
            <th scope="row">
              {segment.weights.length === 1 ? link(segment.weights[0], segment.title) : (
                <>
                  {segment.weights.map((weight, at) => link(weight, segment.title[at]))}
                  {segment.title.slice(segment.weights.length)}
                </>
              )}
              <code>{segment.shape.join("×")}</code>
            </th>
            <td>{n(segment.offset)}</td>
            <td>{n(segment.offset * FLOAT_BYTES)}</td>
          </tr>
        ))}
      </Table>
    </Section>
  );
}

function placeOf(segment: Segment, part: PartDescription): Fact[] {
  const share = segment.weights.findIndex((weight) => uses(part, weight));
  const columns = segment.shape.at(-1)! / segment.weights.length;
  const first = share * columns;
  const own: Fact = [
    `${part.short} is ${segment.shape.length > 1 ? "columns" : "entries"}`,
    `${n(first)} to ${n(first + columns - 1)}`,
  ];
  return [
    [segment.title, formatShape(segment.shape)],
    ["from float, byte", `${n(segment.offset)}; ${n(segment.offset * FLOAT_BYTES)}`],
    ...segment.weights.length > 1 ? [own] : [],
  ];
}

/** This part's segments, and the way to all of them. */
export function InBuffer({ shown, part }: PanelProps) {
  const own = shown.model.buffer.filter((segment) => holds(segment, part));
  return (
    <Section
      name="in-buffer"
      title={own.length ? "In the weight buffer" : "The weight buffer"}
      note={
        <button type="button" class="quiet why" onClick={() => (tab.value = BUFFER)}>
          Every offset
        </button>
      }
    >
      <Strip shown={shown} part={part} />
      {own.map((segment) => <Facts key={segment.offset} facts={placeOf(segment, part)} />)}
      {!own.length && <p class="footnote">This step reads nothing from it.</p>}
    </Section>
  );
}
