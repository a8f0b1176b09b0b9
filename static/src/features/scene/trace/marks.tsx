/** A trace over either view: its cell, the threads from its sources, and the step before. */

import { formatValue } from "../../../basics/numbers.ts";
import { subscripted } from "../../../model/cells.ts";
import { canTrace, pointedTerm, retrace, steps } from "../../../selection/trace/state.ts";
import { ink, Words } from "../../../widgets/diagram/paper.tsx";
import type { Bounds } from "../drawing/lettering.ts";
import type { Recording } from "../drawing/subject.ts";
import { inView, type Point } from "../plan/camera.ts";
import type { Size } from "../plan/layout.ts";
import { termWidth } from "../drawing/key.ts";
import type { Site, Trace } from "../plan/sites.ts";
import { type Spot, spotOf, type Survey } from "./spots.ts";
import { nameFor, placeTags, sourceText, TAG } from "./tags.ts";

/** Leaves and meets each plate upright. Between two spots on one level, it arches. */
function curve(from: Point, to: Point): string {
  const rise = to.y - from.y;
  const arch = Math.max(0, Math.min(Math.abs(to.x - from.x) / 3, 30) - Math.abs(rise) / 2);
  const [first, second] = [from.y + rise * 0.6 - arch, to.y - rise * 0.5 - arch];
  return `M${from.x} ${from.y}C${from.x} ${first} ${to.x} ${second} ${to.x} ${to.y}`;
}

const topOf = ({ x, y, tall = 0 }: Spot) => ({ x, y: y - tall });

function Cased(
  { d, width, paint, ...rest }: {
    d: string;
    width: number;
    paint: string;
    class: string;
    "stroke-dasharray"?: string;
  },
) {
  return (
    <g fill="none" stroke-linecap="round" stroke-linejoin="round">
      <path d={d} stroke={ink("stage")} stroke-width={width + 2} stroke-opacity="0.7" />
      <path d={d} stroke={ink(paint)} stroke-width={width.toFixed(2)} {...rest} />
    </g>
  );
}

function Dot({ spot, paint, radius }: { spot: Spot; paint: string; radius: number }) {
  const { x, y, tall } = spot;
  return (
    <>
      {!!tall && <path d={`M${x} ${y}v${-tall}`} stroke={ink(paint)} stroke-width="4.5" />}
      <circle cx={x} cy={y} r={radius} fill={ink(paint)} stroke={ink("stage")} stroke-width="1.2" />
    </>
  );
}

interface TagProps {
  site: Site;
  text: string;
  spot: Point;
  box: Bounds | null;
  kind: "cell" | "source" | "previous";
  paint: string;
  filled?: string | false;
  onClick?(): void;
  rank?: number;
}

function Leader({ spot, box, paint }: Pick<TagProps, "spot" | "box" | "paint">) {
  if (!box) return null;
  const d = `M${spot.x} ${spot.y}L${box.x} ${box.y}`;
  return <path d={d} stroke={ink(paint)} stroke-opacity="0.7" />;
}

function Tag({ site, text, box, kind, paint, filled, onClick, rank }: TagProps) {
  if (!box) return null;
  const { x, y, width, height } = box;
  return (
    <g
      class={`trace-tag trace-${kind}`}
      data-cell={subscripted(site)}
      pointer-events={onClick ? "all" : "none"}
      cursor="pointer"
      onClick={onClick}
      onPointerEnter={() => pointedTerm.value = rank ?? null}
      onPointerLeave={() => pointedTerm.value = null}
    >
      <rect
        x={x - width / 2}
        y={y - height / 2}
        width={width}
        height={height}
        rx="4.5"
        fill={ink(filled || "panel")}
        stroke={ink(filled || paint)}
      />
      <Words
        x={x}
        y={y}
        anchor="middle"
        size={TAG.size}
        strong
        paint={filled ? "panel" : kind === "source" ? "text" : paint}
      >
        {text}
      </Words>
    </g>
  );
}

interface Props {
  trace: Trace;
  survey: Survey;
  recording: Recording;
  /** What the tags must keep off, and within. */
  taken: Bounds[];
  room: Size;
}

function goOn({ name, index }: Site): void {
  pointedTerm.value = null;
  retrace([...steps.value, { name, index }]);
}

export function TraceMarks({ trace, survey, recording, taken, room }: Props) {
  const { cell, terms, previous } = trace;
  const spot = spotOf(cell, survey, recording);
  const before = previous && spotOf(previous, survey, recording);
  const all = terms.flatMap(({ sources }) => sources);

  // A cell that is a factor of several terms gets one tag.
  const isFirst = (site: Site) =>
    all.find((one) => subscripted(one) === subscripted(site)) === site;

  const threads = terms.map(({ rank, value, sources }) => {
    // A value reaches a head's mix by way of the post that weighs it.
    const post = sources.length > 1 && sources.find(({ layer }) => layer.kind === "attention");
    const via = post ? spotOf(post, survey, recording, true) : null;
    const ends = sources.filter((site) => site !== post)
      .map((site) => ({ site, spot: spotOf(site, survey, recording) }));
    const from = (end: Spot) => end.y > spot.y ? topOf(end) : end;
    const d = ends.map((end) => curve(from(end.spot), via ?? spot)).join("") +
      (via ? curve(via, spot) : "");
    const paint = value < 0 ? "negative" : "positive";
    return { rank, d, ends, paint, width: termWidth(value, trace) };
  });

  const tags: Omit<TagProps, "box">[] = [
    {
      kind: "cell" as const,
      site: cell,
      spot: topOf(spot),
      text: `${nameFor(cell, recording)} = ${formatValue(cell.value)}`,
      paint: "selection",
      filled: "selection",
    },
    ...threads.flatMap(({ rank, ends, paint }) =>
      ends.filter(({ site }) => isFirst(site)).map(({ site, spot }) => ({
        kind: "source" as const,
        site,
        spot,
        rank,
        paint,
        text: sourceText(site, all, recording),
        filled: rank === pointedTerm.value && "text",
        onClick: canTrace(site) ? () => goOn(site) : undefined,
      }))
    ),
    ...before
      ? [{
        kind: "previous" as const,
        site: previous,
        spot: topOf(before),
        text: nameFor(previous, recording),
        paint: "selection",
        onClick: () => retrace(steps.value.slice(0, -1)),
      }]
      : [],
  ].filter(({ spot }) => inView(room, spot));
  const wishes = tags.map((tag) => ({
    ...tag,
    above: tag.kind !== "source",
    line: tag.kind === "source" && !tag.site.stream ? tag.site.layer.key : undefined,
  }));
  const boxes = placeTags(wishes, taken, room, survey.slope);

  return (
    <g class="trace-marks" pointer-events="none">
      {tags.map((tag, at) => <Leader key={at} {...tag} box={boxes[at]} />)}
      {spot.path && <Cased class="trace-weight" d={spot.path} width={2.6} paint="selection" />}
      {before && (
        <>
          <Cased
            class="trace-back"
            d={curve(topOf(spot), before)}
            width={1.6}
            paint="selection"
            stroke-dasharray="4 4"
          />
          <Dot spot={before} paint="selection" radius={3.6} />
        </>
      )}
      {threads.toReversed().map(({ rank, d, ends, paint, width }) => (
        <g key={rank} opacity={[null, rank].includes(pointedTerm.value) ? 1 : 0.35}>
          <Cased class="trace-thread" d={d} width={width} paint={paint} />
          {ends.map((end, at) => <Dot key={at} spot={end.spot} paint={paint} radius={3.4} />)}
        </g>
      ))}
      <ellipse
        class="trace-ring"
        cx={spot.x}
        cy={spot.y}
        rx="10"
        ry={spot.tall ? 4.5 : 7}
        fill="none"
        stroke={ink("selection")}
        stroke-width="1.6"
      />
      <Dot spot={spot} paint="selection" radius={spot.tall ? 2.6 : 4} />
      {tags.map((tag, at) => <Tag key={at} {...tag} box={boxes[at]} />)}
    </g>
  );
}
