/** The word to explain, and its rival. */

import { useId, useRef } from "preact/hooks";
import { Icon } from "../../../widgets/controls/icon.tsx";
import { Needs } from "../../../widgets/needs.tsx";
import type { Live } from "../../../selection/inspector.ts";
import { TokenChoices, useTokenSearch } from "../../../widgets/token_search.tsx";
import { Word } from "../../../widgets/place.tsx";
import { against, askWhy } from "../../../selection/trace/state.ts";
import type { WhyProps } from "../../../widgets/data/by_source.ts";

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
        {value === null ? "the rest" : <Word shown={shown} id={value} />}
        <Icon name="down" />
      </button>
      <div ref={menu} id={id} popover="auto" class="popover word-menu">
        <TokenChoices search={search} label={`${label} which token`} value={value} onPick={pick} />
        {onClear && value !== null && (
          <button type="button" class="button small" popovertarget={id} onClick={onClear}>
            No rival
          </button>
        )}
      </div>
    </>
  );
}

export function GoalChoice({ shown, goal }: WhyProps) {
  return (
    <div class="goal-choice">
      <Needs ability="search">
        <Choice shown={shown} label="Why" value={goal.toward} onPick={askWhy} />
        <Choice
          shown={shown}
          label="and not"
          value={goal.against}
          onPick={(id) => (against.value = id)}
          onClear={() => (against.value = "none")}
        />
      </Needs>
    </div>
  );
}
