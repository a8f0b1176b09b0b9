/** One sequence's tokens in a row, tinted. */

import { useEffect } from "preact/hooks";
import type { Token } from "../api/types.ts";
import { alignment } from "../widgets/alignment.ts";
import { TokenText } from "../widgets/controls/token_text.tsx";
import type { Origin } from "../selection/origins.ts";
import { focus } from "../selection/scene.ts";
import { useChipWindow } from "./chip_window.ts";
import { Overview } from "./overview.tsx";

const ORIGINS = {
  typed: "",
  added: ", added to what you typed",
  written: ", written after what you typed",
};

export interface Marks {
  isGap: boolean;
  /** The word under its mask. */
  hidden?: string;
  /** In a pair. */
  type: number | null;
  startsSecond: boolean;
  click: "mask" | "unmask" | null;
}

export interface Sequence {
  tokens: Token[];
  origin(at: number): Origin;
  /** Kept in view. */
  position: number;
  /** Whether that token is the followed one. */
  followed: boolean;
  /** From 0 to 1. */
  weights: Float32Array;
  /** A chip's own colour, in place of the head's. */
  hue?(at: number): string;
  /** The tokens outside this start and stop are masked. */
  seen: number[];
  /** A few words on what tints this one, if anything does. */
  weightOn?(at: number): string;
  /** What sets a token apart in an encoder's prompt. */
  marks?(at: number): Marks;
  pick(at: number): void;
  hover(at: number | null): void;
  /** Told which chips the row holds. */
  onHold?(from: number, to: number): void;
}

interface Props extends Sequence {
  label: string;
}

export function Strip({ label, ...sequence }: Props) {
  const { tokens, origin, position, followed, weights, seen, pick, hover } = sequence;
  const { list, from, to, inView, onScroll, show } = useChipWindow(tokens, position);
  useEffect(() => sequence.onHold?.(from, to), [tokens, from, to, followed]);
  // A chip that is removed from under the pointer never reports leaving.
  useEffect(() => () => hover(null), [tokens, followed]);
  const entry = position >= from && position < to ? position : inView[0];
  // In focus the drawing is wider than this row, so the chips cannot stand over their streams.
  const lined = focus.value ? null : alignment.value?.columns;
  const columns = lined?.run.tokens === tokens ? lined : null;

  const chip = (at: number) => {
    const { id, text, bytes, character } = tokens[at];
    const { isGap, hidden, type, startsSecond, click } = sequence.marks?.(at) ?? {};
    const more = [type != null && `, token type ${type}`, click && `. Click to ${click} it`].filter(
      Boolean,
    ).join("");
    const weight = sequence.weightOn ? `, ${sequence.weightOn(at)}` : "";
    return (
      <button
        key={at}
        type="button"
        class="chip"
        data-at={at}
        data-id={id}
        data-origin={origin(at)}
        data-later={at < seen[0] || at >= seen[1]}
        title={`Position ${at}, id ${id}${weight}${ORIGINS[origin(at)]}${more}`}
        data-gap={isGap || undefined}
        data-type={type ?? undefined}
        data-second={startsSecond || undefined}
        data-click={click ?? undefined}
        // The root lets a weight of 0.05 be seen beside one of 0.5.
        style={{
          "--tint": Math.sqrt(Math.max(0, weights[at] || 0)),
          "--head": sequence.hue?.(at),
          "--column": columns?.widths[at],
        }}
        aria-pressed={followed && at === position}
        tabIndex={at === entry ? 0 : -1}
        onClick={() => pick(at)}
        onPointerEnter={() => hover(at)}
      >
        {character === null && <TokenText text={text} />}
        {hidden ? <s>{hidden}</s> : <code>{character === null ? id : bytes ?? id}</code>}
      </button>
    );
  };

  return (
    <div class="strip" data-lined={!!columns} style={{ "--left": columns?.left }}>
      <div
        class="chips"
        role="group"
        aria-label={label}
        ref={list}
        onScroll={onScroll}
        onWheel={(event) => (event.currentTarget.scrollLeft += event.deltaY)}
        onPointerLeave={() => hover(null)}
      >
        {tokens.slice(from, to).map(({ character, start, stop }, offset) =>
          character === null
            ? chip(from + offset)
            : from + offset === start && (
              <div key={`character ${start}`} class="character">
                <TokenText text={character} />
                <div>{tokens.slice(start, stop).map((_, piece) => chip(start + piece))}</div>
              </div>
            )
        )}
      </div>
      {inView[1] - inView[0] < tokens.length - 1 && (
        <Overview sequence={sequence} inView={inView} show={show} />
      )}
    </div>
  );
}
