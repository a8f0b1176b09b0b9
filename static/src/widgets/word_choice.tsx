/** The word to explain, and its rival. */

import type { ComponentChildren } from "preact";
import { useId, useRef } from "preact/hooks";
import { Icon } from "./controls/icon.tsx";
import { Needs } from "./needs.tsx";
import type { Live } from "../selection/inspector.ts";
import { TokenChoices, useTokenSearch } from "./token_search.tsx";
import { Word } from "./place.tsx";
import { against, chooseWord } from "../selection/trace/state.ts";
import type { WhyProps } from "./data/by_source.ts";
import { chancesOf } from "../model/task.ts";

interface Props {
  shown: Live;
  label: string;
  value: number | null;
  onPick: (id: number) => void;
  onClear?: () => void;
}

function Choice({ shown, label, value, onPick, onClear }: Props) {
  const [id, menu] = [useId(), useRef<HTMLDivElement>(null)];
  const search = useTokenSearch(shown, 10);
  function pick(token: number) {
    menu.current!.hidePopover();
    onPick(token);
  }
  return (
    <>
      <button type="button" class="button" popovertarget={id}>
        <small>{label}</small>
        {value === null
          ? chancesOf(shown.model) === "softmax" ? "the rest" : "none"
          : <Word shown={shown} id={value} />}
        <Icon name="down" />
      </button>
      <div ref={menu} id={id} popover="auto" class="popover word-menu">
        <TokenChoices
          search={search}
          label={`${label} which ${search.entry}`}
          value={value}
          onPick={pick}
        />
        {onClear && value !== null && (
          <button type="button" class="button small" popovertarget={id} onClick={onClear}>
            No rival
          </button>
        )}
      </div>
    </>
  );
}

export function GoalChoice({ shown, goal, children }: WhyProps & { children?: ComponentChildren }) {
  return (
    <div class="goal-choice">
      <Needs ability="search">
        <Choice shown={shown} label="Why" value={goal.toward} onPick={chooseWord} />
        <Choice
          shown={shown}
          label={chancesOf(shown.model) === "softmax" ? "and not" : "Rival"}
          value={goal.against}
          onPick={(id) => (against.value = id)}
          onClear={() => (against.value = "none")}
        />
        {children}
      </Needs>
    </div>
  );
}
