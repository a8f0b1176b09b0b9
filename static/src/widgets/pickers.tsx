/** The small controls that the panels share. */

import type { ComponentChildren, RenderableProps } from "preact";
import type { Stack } from "../model/parts.ts";
import { headColour } from "../basics/colour.ts";
import { Toggle, type ToggleProps } from "./controls/toggle.tsx";
import { followed } from "./controls/token_text.tsx";
import { showBlock } from "../selection/actions.ts";
import { within } from "../selection/choose.ts";
import * as selection from "../selection/selection.ts";
import type { Shown } from "../selection/shown.ts";
import { formatCount } from "../basics/numbers.ts";
import { capitalised } from "../basics/visible.ts";
import { followToken, type Live } from "../selection/inspector.ts";
import type { Stretch } from "../basics/stretch.ts";

export const Options = <T,>(props: ToggleProps<T>) => <Toggle look="options" {...props} />;

interface RangeProps {
  label: string;
  value: number;
  min?: number;
  max: number;
  step?: number;
  onPick: (value: number) => void;
  /** For a screen reader, where `value` is a place in a list. */
  spoken?: string;
  /** The reading beside it. */
  children?: ComponentChildren;
}

export function Range(props: RangeProps) {
  const { label, value, min = 0, max, step = 1, spoken, onPick, children } = props;
  return (
    <div class="range">
      <label class="slider">
        <span>{label}</span>
        <input
          type="range"
          {...{ min, max, step, value }}
          aria-valuetext={spoken}
          style={{ "--share": (value - min) / (max - min) || 0 }}
          onInput={(event) => onPick(event.currentTarget.valueAsNumber)}
        />
      </label>
      <span class="reading">{children ?? formatCount(value)}</span>
    </div>
  );
}

export function Towers({ shown: { model, stack } }: { shown: Shown }) {
  return stack && (
    <Options<Stack>
      label="Tower"
      options={model.stacks.map(({ name }) => [name, capitalised(name!)])}
      value={stack}
      onPick={(own) => showBlock(own, null)}
    />
  );
}

export function BlockRange({ shown }: { shown: Shown }) {
  const { blocks, block } = shown;
  const pick = (at: number) => (selection.block.value = at);
  return (
    <>
      <Towers shown={shown} />
      {blocks > 1 && <Range label="Block" value={block} max={blocks - 1} onPick={pick} />}
    </>
  );
}

export function HeadRange({ shown: { model, head } }: { shown: Live }) {
  const pick = (head: number) => (selection.head.value = head);
  return <Range label="Head" value={head} max={model.sizes.head - 1} onPick={pick} />;
}

/** A head's number, under a picture of it. */
export function HeadButton(
  { shown, head, title, children }: RenderableProps<{ shown: Shown; head: number; title?: string }>,
) {
  return (
    <button
      type="button"
      class="head"
      aria-label={`Head ${head}`}
      title={title}
      aria-pressed={head === shown.head}
      style={{ "--head": headColour(head, shown.model.sizes.head) }}
      onClick={() => (selection.head.value = head)}
    >
      {children}
      <span class="number">{head}</span>
    </button>
  );
}

export function TokenRange({ shown }: { shown: Live }) {
  const count = shown.tokens.length;
  return (
    <Range
      label="Token"
      value={shown.onSource
        ? shown.position
        : within(selection.position.value ?? shown.position, count)}
      max={count - 1}
      onPick={(at) => followToken(shown, at)}
    >
      {followed(shown)}
    </Range>
  );
}

/** Says that only some tokens are drawn, and moves to others. */
export function Pager({ shown, stretch: { start, stop } }: { shown: Live; stretch: Stretch }) {
  const count = shown.tokens.length;
  if (stop - start === count) return null;
  const move = (name: string, to: number) => (
    <button
      type="button"
      class="button small"
      aria-disabled={to !== within(to, count)}
      onClick={() => to === within(to, count) && followToken(shown, to)}
    >
      {name}
    </button>
  );
  return (
    <p class="footnote pager">
      <span>Positions {start}–{stop - 1} of {formatCount(count)}</span>
      {move("Earlier", start - 1)}
      {move("Later", stop)}
    </p>
  );
}
