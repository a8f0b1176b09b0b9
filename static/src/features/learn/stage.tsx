/** The drawing of the chosen step, and a sentence beside each of its decks. */

import { computed } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";
import { upTo } from "../../basics/arrays.ts";
import { formatCount } from "../../basics/numbers.ts";
import { drawnHeads, ownText, step, training } from "../../selection/learn/link.ts";
import { problems } from "../../selection/resource.ts";
import { Message } from "../../widgets/controls/message.tsx";
import { useSize } from "../../widgets/controls/size.ts";
import { type Deck, layOut } from "./drawing/decks.ts";
import { Large } from "./drawing/large.tsx";
import { colourOf, FAINTEST, inked } from "./drawing/paint.ts";
import { playing } from "./playback.ts";
import { onLedge, pathOf, type Sight } from "./reading.ts";
import { aboutAnswer, aboutBlock, quoted, type Sentence } from "./sentences.ts";
import { heads, promptRefusal, sight, sightBehind } from "./sights.ts";
import { TASKS } from "./tasks.ts";
import { current, curve, lastStep, refusal } from "./training.ts";

/** The least room on the ledge for a letter, in pixels. */
const LETTER = 12.5;
/** The room over the ledge that the key needs. */
const KEY = 56;

const commonest = computed(() =>
  [...Map.groupBy(ownText.value, (letter) => letter)]
    .sort(([, a], [, b]) => b.length - a.length).map(([letter]) => letter)
);

function Said(
  { deck, sentence, children }: { deck: Deck; sentence: Sentence; children: ComponentChildren },
) {
  return (
    <li
      style={{ "--level": `${deck.right.y + deck.front * 0.3}px` }}
      data-learned={sentence.learned}
    >
      <h3>{children}</h3>
      <p>
        {sentence.phrases.map((phrase, at) =>
          typeof phrase === "string"
            ? phrase
            : <b key={at} class={phrase.role}>{quoted(phrase.letter)}</b>
        )}
      </p>
    </li>
  );
}

function HeadChoice({ block }: { block: number }) {
  const count = training.value.heads;
  return count < 2 ? null : (
    <select
      aria-label={`Block ${block}'s drawn head`}
      value={heads.value[block]}
      onChange={({ currentTarget }) =>
        drawnHeads.value = heads.value.with(block, currentTarget.selectedIndex)}
    >
      {upTo(count).map((head) => <option key={head} value={head}>head {head}</option>)}
    </select>
  );
}

function Words({ whole, decks, ledge }: { whole: Sight; decks: Deck[]; ledge: Deck }) {
  const lead = (block: number) =>
    decks.length < 2 ? "Block" : block ? "Then, block" : "First, block";
  const all = whole.alphabet.length;
  return (
    <ol
      class="learn-words"
      style={{ "--pitch": `${decks[0].right.y - (decks[1] ?? ledge).right.y}px` }}
    >
      {pathOf(whole).map((look, block) => (
        <Said key={block} deck={decks[block]} sentence={aboutBlock(whole, block, look)}>
          <span style={{ color: inked(colourOf(block)) }}>{lead(block)} {block}</span>
          <HeadChoice block={block} />
        </Said>
      ))}
      <Said deck={ledge} sentence={aboutAnswer(whole)}>
        Next letter {ledge.cells < all && <small>{ledge.cells} of {formatCount(all)} shown</small>}
      </Said>
    </ol>
  );
}

function Key({ blocks, idle }: { blocks: number; idle: string | null }) {
  const arch = (width: number, color: string) => (
    <svg viewBox="0 0 22 12" style={{ color }} stroke-width={width} aria-hidden="true">
      <path d="M2 11C4 -1 18 -1 20 11" />
    </svg>
  );
  return (
    <p
      class="learn-key"
      title={`Width is the attention weight. Not drawn: under ${FAINTEST}, and a letter's on itself`}
    >
      {arch(2.6, colourOf(blocks - 1))} Thread: one letter looks at another
      {idle && <>{arch(1.1, "var(--bar)")} {idle}</>}
    </p>
  );
}

/** Why the drawing is not, or is no longer, what was asked for. */
function Trouble() {
  const ended = step.value >= lastStep.value ? curve.value?.failure : null;
  // Those from before it opened are about the page behind it.
  const earlier = useRef(problems.peek()).current;
  const text = refusal.value ?? ended ?? promptRefusal.value ??
    problems.value.find((problem) => !earlier.includes(problem));
  return (
    <div role="alert">
      {text && (
        <p class="problems">
          <span>
            <Message text={text} />
          </span>
        </p>
      )}
    </div>
  );
}

export function Stage({ children }: { children: ComponentChildren }) {
  const picture = useRef<HTMLDivElement>(null);
  const [size, whole, task] = [useSize(picture), sight.value, TASKS[training.value.task]];
  const drawn = whole && size.width > 0 &&
    onLedge(whole, Math.max(28, Math.floor(size.width / LETTER)), commonest.value);
  const layout = drawn &&
    layOut(size, drawn.patterns.length, drawn.letters.length, drawn.alphabet.length);
  const waits = sightBehind.value || current.value < Math.min(step.value, lastStep.value);
  const stuck = !!(refusal.value ?? promptRefusal.value);
  return (
    <section
      class="learn-stage"
      data-step={whole?.step}
      data-playing={playing.value}
      data-stuck={stuck}
    >
      <header>
        <h2>{task.title}</h2>
        <p>{task.lead}</p>
      </header>
      <div class="learn-picture" ref={picture} data-behind={waits && !stuck}>
        {layout && <Large sight={drawn} size={size} {...layout} />}
      </div>
      {layout && layout.ledge.right.y > KEY && (
        <Key blocks={layout.decks.length} idle={whole.firstMarked ? task.idle : null} />
      )}
      {layout && <Words whole={whole} {...layout} />}
      <Trouble />
      {children}
    </section>
  );
}
