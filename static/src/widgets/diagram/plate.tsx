/** A part's plate, and the fan of heads that stands for attention where no run gives threads. */

import type { ComponentChildren } from "preact";
import { upTo } from "../../basics/arrays.ts";
import { headColour } from "../../basics/colour.ts";
import { type Frame, ink, Words } from "./paper.tsx";

interface Props {
  frame: Frame;
  /** Of its top and its side. With none, it is seen from above. */
  depth?: number;
  fill?: string;
  edge?: string;
  /** For what is absent, switched off or left closed. */
  dashed?: boolean;
  /** What lies on it, under its outline. */
  children?: ComponentChildren;
}

export function Plate(props: Props) {
  const { frame, depth, fill = "tray", edge = "plate-edge", dashed, children } = props;
  const { x, y, width, height } = frame;
  const face = { x, y, width, height, rx: depth ? 0 : 3 };
  const outline = { class: "edge", stroke: ink(edge), "stroke-linejoin": "round" as const };
  return (
    <>
      {depth && (
        <g {...outline}>
          <path
            class="side"
            d={`M${x + width} ${y}l${depth} ${-depth}v${height}l${-depth} ${depth}z`}
            fill={ink("plate-side")}
          />
          <path
            class="side"
            d={`M${x} ${y}l${depth} ${-depth}h${width}l${-depth} ${depth}z`}
            fill={ink("plate-top")}
          />
        </g>
      )}
      <rect {...face} class={dashed ? "absent" : "front"} fill={ink(fill)} />
      {children}
      <rect {...face} {...outline} fill="none" stroke-dasharray={dashed ? "3 3" : undefined} />
    </>
  );
}

interface FanProps {
  /** Its top is the query heads' line, and its foot the key/value heads'. */
  frame: Frame;
  sizes: Record<string, number>;
  /** More attributes for a query head, given the key/value head that it reads. */
  onHead?(head: number, shared: number): object;
}

/** Each query head, joined to the key/value head that it reads. */
export function Fan({ frame: { x, y, width, height }, sizes, onHead }: FanProps) {
  const [heads, shared, span, foot] = [sizes.head, sizes.kv_head, width - 25, y + height];
  const at = (index: number, count: number) => x + 25 + (index + 0.5) * span / count;
  const radius = (count: number) => Math.min(4, 0.4 * span / count);
  return (
    <g class="fan">
      <Words x={x} y={y}>Q</Words>
      <Words x={x} y={foot}>K,V</Words>
      {upTo(heads).map((head) => {
        const [own, colour] = [Math.floor(head * shared / heads), headColour(head, heads)];
        return (
          <g key={head} class="query" {...onHead?.(head, own)}>
            <path
              d={`M${at(head, heads)} ${y}L${at(own, shared)} ${foot}`}
              stroke={colour}
              stroke-width={Math.min(1.5, radius(heads))}
            />
            <circle cx={at(head, heads)} cy={y} r={radius(heads)} fill={colour} />
          </g>
        );
      })}
      {upTo(shared).map((head) => (
        <rect
          key={head}
          x={at(head, shared) - radius(shared)}
          y={foot - 4}
          width={2 * radius(shared)}
          height={8}
          fill={ink("text-2")}
        />
      ))}
    </g>
  );
}
