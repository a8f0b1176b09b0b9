/** Every way to reach a panel without the scene. */

import { batch } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useId } from "preact/hooks";
import { towerOf } from "../../model/parts.ts";
import { opening, partsOf } from "../../model/roles/about.ts";
import type { Topic } from "../../model/roles/entry.ts";
import { topicOf, TOPICS } from "../../model/roles/table.ts";
import type { PartDescription } from "../../api/types.ts";
import { Icon } from "../../widgets/controls/icon.tsx";
import { showPart } from "../../selection/actions.ts";
import type { Shown } from "../../selection/shown.ts";
import { BlockRange, Options, TokenRange, Towers } from "../../widgets/pickers.tsx";
import { mode, type PanelProps, tab, traceView } from "../../selection/inspector.ts";

type Props = PanelProps<Shown>;

function open({ name }: PartDescription): void {
  batch(() => {
    showPart(name);
    tab.value = null;
  });
}

/** Where a topic opens, if the model has it: in the shown tower, or else in the last. */
function startOf(shown: Shown, topic: Topic) {
  const { model, block } = shown;
  const { name, blocks } = towerOf(model);
  return opening(shown, topic) ??
    opening({ model, stack: name, block: Math.min(block, blocks - 1) }, topic);
}

const topicsOf = (shown: Shown) => TOPICS.filter((topic) => startOf(shown, topic));
const openTopic = (shown: Shown, topic: Topic) => open(startOf(shown, topic)!);

/** The panel's title, which opens the list of topics and their parts. */
export function PartMenu({ shown, part, title }: Props & { title: string }) {
  const id = useId();
  const closing = { type: "button", popovertarget: id, popovertargetaction: "hide" } as const;
  return (
    <>
      <h2>
        <button type="button" popovertarget={id} title="Choose a part">
          {title}
          <Icon name="down" />
        </button>
      </h2>
      <nav id={id} popover="auto" class="popover part-menu" aria-label="Parts">
        <Towers shown={shown} />
        {topicsOf(shown).map((topic) => (
          <div key={topic.name} role="group" aria-label={topic.name}>
            <button {...closing} onClick={() => openTopic(shown, topic)}>{topic.name}</button>
            <div>
              {partsOf(shown, topic).map((own) => (
                <button
                  key={own.name}
                  {...closing}
                  aria-current={own === part}
                  onClick={() => open(own)}
                >
                  <code>{own.short}</code>
                </button>
              ))}
            </div>
          </div>
        ))}
      </nav>
    </>
  );
}

/** With the whole window, this stands in for the scene, the blocks and the tokens. */
export function Steering({ shown, part, children }: Props & { children: ComponentChildren }) {
  const { run } = shown;
  const view = run ? mode.value : "about";
  // A traced cell has its own block and token.
  const steered = view !== "trace" || traceView.value === "word";
  return (
    <div class="steering">
      {children}
      {view === "about" && (
        <Options
          label="Topic"
          options={topicsOf(shown).map((topic) => [topic, topic.name])}
          value={topicOf(shown.model, part)}
          onPick={(topic: Topic) => openTopic(shown, topic)}
        />
      )}
      {steered && <BlockRange shown={shown} />}
      {steered && run && <TokenRange shown={{ ...shown, run }} />}
    </div>
  );
}
