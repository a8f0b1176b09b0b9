/** What a flat drawing is made on and with. Style is in attributes, so a saved file stands alone. */

import { computed } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { cssColour } from "../../basics/colour.ts";
import { theme } from "../../basics/theme.ts";
import { fitText } from "./fit.ts";

export interface Frame {
  x: number;
  y: number;
  width: number;
  height: number;
}

export const levelOf = ({ y, height }: Frame) => y + height / 2;

/** The stylesheet is read once for each token in each theme. */
const inks = computed(() => (theme.value, new Map<string, string>()));

/** The colour of a design token, such as `text-2`. One given as `#rrggbb` stays as it is. */
export function ink(paint: string): string {
  if (paint.startsWith("#")) return paint;
  if (!inks.value.has(paint)) inks.value.set(paint, cssColour(`--${paint}`));
  return inks.value.get(paint)!;
}

export interface WordsProps {
  x: number;
  y: number;
  children: string;
  kind?: string;
  paint?: string;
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

interface PaperProps {
  width: number;
  height: number;
  title: string;
  /** With none it is a figure, whose title is only read out. */
  subtitle?: string;
  kind?: string;
  children: ComponentChildren;
}

export function Paper({ width, height, title, subtitle, kind, children }: PaperProps) {
  return (
    <svg
      class={kind ?? "stage-paper"}
      width={width}
      height={height}
      viewBox={`0 0 ${width} ${height}`}
      preserveAspectRatio={subtitle ? undefined : "xMidYMin"}
      font-family="Inter, system-ui, sans-serif"
      role={subtitle ? "group" : "img"}
      aria-label={title}
    >
      {subtitle && (
        <>
          <rect width={width} height={height} fill={ink("stage")} />
          <Words x={16} y={22} size={17} strong paint="text" kind="title" room={width - 120}>
            {title}
          </Words>
          <Words x={16} y={42} room={width - 32}>{subtitle}</Words>
        </>
      )}
      {children}
    </svg>
  );
}
