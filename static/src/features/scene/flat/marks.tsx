/** The flat view's basic marks. Their style is in attributes, so that a saved file stands alone. */

import type { ComponentChildren } from "preact";
import { toHex } from "../../../basics/colour.ts";
import { choose, pointAt } from "../choose.ts";
import { fitText } from "../drawing/lettering.ts";
import type { Hit } from "../drawing/pick.ts";
import { type Choice, CROSS, type Paint } from "../drawing/shapes.ts";
import type { Point } from "../plan/camera.ts";
import type { Size } from "../plan/layout.ts";
import { palette } from "../state.ts";
import type { Frame } from "./sheet.ts";

export const ink = (paint: Paint) => toHex(palette.value(paint));

/** For words that lie over lines. */
export const haloed = () => ({
  stroke: ink("stage"),
  "stroke-width": 3,
  "stroke-linejoin": "round" as const,
  "paint-order": "stroke",
});

export const frameOf = ({ x, y, width, height }: Frame) => ({ x, y, width, height });

export function showTip(event: MouseEvent, under: Partial<Hit> | null): void {
  const { left, top } = (event.currentTarget as Element).closest(".stage")!.getBoundingClientRect();
  pointAt({ x: event.clientX - left, y: event.clientY - top }, under);
}

/** Makes an element answer to the pointer. */
export const live = (under: Partial<Hit>) => ({
  "data-choosing": under.choice ? "" : undefined,
  onPointerMove: (event: PointerEvent) => showTip(event, under),
  onPointerLeave: () => pointAt(null, null),
  onClick: (event: MouseEvent) => choose(under.choice ?? {}, event),
});

/** And to the keyboard. */
export const pressable = (choice: Choice) => ({
  ...live({ choice }),
  role: "button" as const,
  tabindex: 0,
  onKeyDown(event: KeyboardEvent) {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    choose(choice, event);
  },
});

interface WordsProps {
  x: number;
  y: number;
  children: string;
  kind?: string;
  paint?: Paint;
  size?: number;
  strong?: boolean;
  anchor?: "start" | "middle" | "end";
  /** The length that it must fit. */
  room?: number;
  turned?: boolean;
}

export function Words(props: WordsProps) {
  const { x, y, kind, paint = "text-3", strong, anchor = "start", turned } = props;
  const { text, size, squeeze } = fitText(props.children, props.size ?? 11, props.room ?? Infinity);
  return (
    <text
      class={kind && `label-${kind}`}
      transform={`translate(${x} ${y}) rotate(${turned ? -90 : 0}) scale(${squeeze} 1)`}
      dy="0.35em"
      font-size={size}
      font-weight={strong ? 600 : 400}
      text-anchor={anchor}
      fill={ink(paint)}
      pointer-events="none"
    >
      {text}
    </text>
  );
}

/** On what is cut or switched off. */
export function Cross({ x, y }: Point) {
  return (
    <g
      class="sign-cut"
      transform={`translate(${x} ${y})`}
      stroke={ink("problem")}
      stroke-width="1.5"
    >
      <circle r="6.5" fill={ink("panel")} />
      <path d={CROSS} />
    </g>
  );
}

interface PaperProps extends Size {
  title: string;
  subtitle: string;
  children: ComponentChildren;
}

export function Paper({ width, height, title, subtitle, children }: PaperProps) {
  return (
    <svg
      class="stage-paper"
      width={width}
      height={height}
      viewBox={`0 0 ${width} ${height}`}
      font-family="Inter, system-ui, sans-serif"
      role="group"
      aria-label={title}
    >
      <rect width={width} height={height} fill={ink("stage")} />
      <Words x={16} y={22} size={17} strong paint="text" kind="title" room={width - 120}>
        {title}
      </Words>
      <Words x={16} y={42} room={width - 32}>{subtitle}</Words>
      {children}
    </svg>
  );
}
