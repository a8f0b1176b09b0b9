/** The stage, while it shows a circuit. */

import { signal } from "@preact/signals";
import { useEffect, useLayoutEffect, useMemo } from "preact/hooks";
import { counted, formatCount } from "../../../basics/numbers.ts";
import { partsAt, towerOf } from "../../../model/parts.ts";
import type { Drawn, Edge, Node } from "../../../selection/circuits/finding.ts";
import { openBlock } from "../../../selection/paths/picture.ts";
import { shown } from "../../../selection/shown.ts";
import { alignment } from "../../../widgets/alignment.ts";
import { ink, Words } from "../../../widgets/diagram/paper.tsx";
import { fileStem } from "../../../widgets/diagram/save.ts";
import { tipped } from "../../../widgets/marks/tip.tsx";
import { Frame, type Room, SaveButton } from "../frame.tsx";
import { railOf } from "../tower/aligned.ts";
import { type Layout, layOut, type Line, PILL, type Spot, TOP } from "./layout.ts";
import { edgeWords, title } from "./words.ts";

/** An edge, or the name of a node, that the pointer or the focus is on. The rest is dimmed. */
export const lit = signal<Edge | string | null>(null);

export function lighting(own: Edge | string) {
  const [on, off] = [() => void (lit.value = own), () => void (lit.value = null)];
  return { onMouseEnter: on, onFocus: on, onMouseLeave: off, onBlur: off };
}

/** Leave for the block's view, on a head's pattern or on what an MLP writes. */
export function open({ block, heads: [head] = [] }: Node): void {
  const { model, stack, position, pattern } = shown.value!;
  const parts = partsAt(model, stack, block!);
  const { name } = head === undefined
    ? parts.findLast(({ junction }) => junction === "adds")!
    : parts.find(({ role }) => role === pattern.role)!;
  openBlock({ name, stack, block: block!, token: position, ...head !== undefined && { head } });
}

const isLit = ({ edge, ends }: Line) =>
  lit.value === edge || ends.includes(lit.value as string) ||
  edge.receiver.heads!.some((head) => `${edge.receiver.block}.${head}` === lit.value);

function Stroke({ line: { edge, path, share }, full }: { line: Line; full?: boolean }) {
  const width = Math.max(0.7, 6.5 * share ** 0.6);
  return (
    <path
      d={path}
      stroke={ink(edge.score < 0 ? "negative" : "positive")}
      stroke-width={full ? Math.max(width, 1.4) : width}
      stroke-opacity={full ? 1 : Math.min(0.95, 0.08 + 1.9 * share ** 0.6)}
      stroke-dasharray={edge.score < 0 ? `${5 + 2 * width} 3` : undefined}
      {...!full && tipped(() => edgeWords(edge))}
    />
  );
}

function Lines({ lines, own }: Record<"lines" | "own", Line[]>) {
  const all = useMemo(() => lines.map((line, at) => <Stroke key={at} line={line} />), [
    lines,
    ink("positive"),
  ]);
  return (
    <g fill="none">
      <g class="circuit-edges" opacity={own.length ? 0.14 : 1}>{all}</g>
      <g pointer-events="none">{own.map((line, at) => <Stroke key={at} line={line} full />)}</g>
    </g>
  );
}

/** What only weak edges touch is paler, so that hundreds of them hide no strong one. */
const strength = (share: number) => Math.min(1, 0.3 + 14 * share);

function Ports({ spot: { ports, shared, x, y, width } }: { spot: Spot }) {
  return (
    <g pointer-events="none">
      {shared && (
        <path d={`M${x - width / 2} ${y - 6}v6h${width}v-6`} fill="none" stroke={ink("text-3")} />
      )}
      {[...ports].map(([letter, port]) => (
        <g key={letter} opacity={strength(port.share)}>
          <rect
            x={port.x - port.width / 2}
            y={port.y - 6}
            width={port.width}
            height={12}
            rx={2}
            fill={ink("text-2")}
          />
          <Words x={port.x} y={port.y} size={9.5} strong anchor="middle" paint="stage">
            {letter}
          </Words>
        </g>
      ))}
    </g>
  );
}

function Pill({ spot: { name, label, node, x, y, width, share } }: { spot: Spot }) {
  const isStrong = strength(share) > 0.8;
  const opens = node.block != null && {
    role: "button",
    tabindex: 0,
    "aria-label": `Open ${node.kind === "mlp" ? "" : "head "}${name}`,
    onClick: () => open(node),
    onKeyDown: (event: KeyboardEvent) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      event.preventDefault();
      open(node);
    },
  } as const;
  return (
    <g class="circuit-node" {...opens} {...lighting(name)}>
      <rect
        {...{ x: x - width / 2, y: y - PILL / 2, width, height: PILL }}
        rx={node.heads?.length ? PILL / 2 : 4}
        fill={ink(isStrong ? "raised" : "stage")}
        fill-opacity={isStrong ? 1 : 0.72}
        stroke={ink(isStrong ? "text-3" : "rule-strong")}
      />
      <Words
        {...{ x, y }}
        size={12}
        strong={isStrong}
        anchor="middle"
        paint={isStrong ? "text" : "text-3"}
        room={width - 6}
      >
        {label}
      </Words>
    </g>
  );
}

function Grid({ layout: { rows, columns, width } }: { layout: Layout }) {
  const dots = rows.flatMap(({ y, busy }) => busy ? columns.map((x) => `M${x} ${y}h0`) : []).join(
    "",
  );
  return (
    <g fill="none">
      <path d={rows.map(({ y }) => `M24 ${y}H${width - 12}`).join("")} stroke={ink("rule")} />
      <path d={dots} stroke={ink("rule-strong")} stroke-width={4} stroke-linecap="round" />
      {rows.map(({ y, busy }, block) =>
        busy && (
          <g key={block} class="whole-number">
            <Words x={19} y={y} anchor="end">{`${block}`}</Words>
          </g>
        )
      )}
    </g>
  );
}

function Paper({ drawn, size, scrolled }: Room & { drawn: Drawn }) {
  const { model, answer, edges } = drawn;
  const layout = useMemo(
    () => layOut(edges, { blocks: towerOf(model).blocks, heads: model.sizes.head }, size),
    [answer.edges, edges.length, size],
  );
  useEffect(() => () => void (lit.value = null), [layout]);
  useLayoutEffect(() => {
    const plates = layout.rows.map((row) => ({ ...row, tower: 0 }));
    const rail = railOf({ plates, towers: [{ top: TOP }] }, -1, scrolled, size.height);
    alignment.value = { model: shown.value!.model, lit: null, ...rail, columns: null };
  }, [layout, scrolled, shown.value?.model]);

  const { width, height, spots, lines } = layout;
  const own = lit.value ? lines.filter(isLit) : [];
  const near = new Set(own.flatMap(({ ends }) => ends));
  const [heading, room] = [title(drawn), size.width - 32];
  const about = `Of ${formatCount(answer.total)} in ${model.name}, on ${
    counted(answer.toward.length, "pair")
  }. Read upward.`;
  const key = "Solid helps, dashed opposes. Q, K, V: into a query, key or value.";
  const notes = room > 760 ? [`${about} ${key}`] : [about, key];
  return (
    <>
      <svg
        class="stage-paper"
        {...{ width, height, viewBox: `0 0 ${width} ${height}` }}
        font-family="Inter, system-ui, sans-serif"
        role="group"
        aria-label={heading}
      >
        <rect width={width} height={height} fill={ink("stage")} />
        <Words x={16} y={24} size={20} strong paint="text" kind="title" room={room - 32}>
          {heading}
        </Words>
        {notes.map((note, at) => (
          <Words key={at} x={16} y={48 + 17 * at} size={13} paint="text-2" room={room}>
            {note}
          </Words>
        ))}
        <Grid layout={layout} />
        <Lines lines={lines} own={own} />
        {spots.map((spot) => (
          <g key={spot.name} opacity={own.length && !near.has(spot.name) ? 0.3 : 1}>
            <Ports spot={spot} />
            {!spot.shared && <Pill spot={spot} />}
          </g>
        ))}
      </svg>
      <SaveButton stem={`${fileStem(model)}-circuit`} x={size.width - 44} y={24} />
    </>
  );
}

export const CircuitDrawing = ({ drawn }: { drawn: Drawn }) => (
  <Frame>{(room) => <Paper drawn={drawn} {...room} />}</Frame>
);
