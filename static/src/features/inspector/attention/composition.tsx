/** The heads whose weights compose with the selected head's. */

import { batch } from "@preact/signals";
import type { Schemas } from "../../../api/types.ts";
import { formatValue } from "../../../basics/numbers.ts";
import { asOnePress } from "../../../basics/one_press.ts";
import { showBlock } from "../../../selection/actions.ts";
import { composing } from "../../../selection/circuits/link.ts";
import type { Live } from "../../../selection/inspector.ts";
import * as selection from "../../../selection/selection.ts";
import { aboutModel } from "../../../widgets/data/sources.ts";
import { Hint } from "../../../widgets/fields.tsx";
import { Measured } from "../../../widgets/section.tsx";

const COUNT = 5;

interface Props {
  title: string;
  /** Goes before the input, which is the later head's. */
  before: string;
  heads: Schemas["Partner"][];
}

function Partners({ title, before, heads }: Props) {
  const go = (block: number, head: number) =>
    batch(() => {
      showBlock(null, block);
      selection.head.value = head;
    });
  return (
    <div role="group" aria-label={title}>
      <p class="footnote">{title}</p>
      {heads.map(({ block, head, input, score }, at) => (
        <button
          key={at}
          type="button"
          title={formatValue(score)}
          onClick={() => go(block, head)}
        >
          <b>{block}.{head}</b>
          <span>{before} {input}</span>
          <data value={score}>{score.toFixed(3)}</data>
        </button>
      ))}
      {!heads.length && <p class="footnote">No head</p>}
    </div>
  );
}

/** It reads every head's weights, so it waits to be asked. */
export function Composition({ shown }: { shown: Live }) {
  const { block, head, model } = shown;
  const partners = aboutModel(
    shown,
    "composition/{block}/{head}",
    { block, head, count: COUNT },
    "from exploded.analysis.circuits import partners",
    `partners(model, ${block}, ${head}, ${COUNT})`,
  );
  const open = composing.value;
  return (
    <>
      {open && (
        <Measured
          name="composition"
          title={`Head ${block}.${head} among the others`}
          lesson={`How much of one head's output a later head's query, key or value reads, by their weights alone. Unrelated heads score about ${
            (model.sizes.channel ** -0.5).toFixed(3)
          }.`}
          sources={{ partners }}
        >
          {({ partners }) => (
            <div class="partners">
              <Partners title="Reads from" before="as a" heads={partners.reads_from} />
              <Partners title="Feeds" before="at its" heads={partners.feeds} />
            </div>
          )}
        </Measured>
      )}
      <div class="section composition-switch">
        <Hint onClick={() => (asOnePress(), composing.value = !open)}>
          {open ? "Put this list away" : "Which heads does this one read from, and feed?"}
        </Hint>
      </div>
    </>
  );
}
