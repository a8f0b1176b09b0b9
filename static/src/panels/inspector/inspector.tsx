import type { ComponentType } from "preact";
import { findPart, shortName } from "../../api/parts.ts";
import type { PartDescription } from "../../api/types.ts";
import { Icon } from "../../controls/icon.tsx";
import * as selection from "../../state/selection.ts";
import type { Shown } from "../../state/shown.ts";
import { about } from "./about.ts";
import { Formula } from "./formula.tsx";
import { Heads } from "./heads.tsx";
import { Looks } from "./looks.tsx";
import { NextToken } from "./next_token.tsx";
import { BlockSizes, ModelSizes, PartSizes } from "./sizes.tsx";

interface PanelProps {
  shown: Shown;
  part: PartDescription;
}

const ATTENTION = "attn.pattern";

function AttentionPanel({ shown }: PanelProps) {
  return (
    <>
      <Heads shown={shown} />
      {shown.run ? <Looks shown={shown} run={shown.run} /> : <BlockSizes model={shown.model} />}
    </>
  );
}

function SizesPanel({ shown, part }: PanelProps) {
  return (
    <>
      <PartSizes shown={shown} part={part} />
      {part.block !== null && <BlockSizes model={shown.model} />}
    </>
  );
}

/** The parts that have a panel of their own, by short name. */
const PANELS: Record<string, ComponentType<PanelProps>> = { [ATTENTION]: AttentionPanel };

export function Inspector({ shown }: { shown: Shown }) {
  const { model, run, block } = shown;
  // The selected part may belong to another design, such as a position table in Llama.
  const part = findPart(model, block, selection.part.value) ?? findPart(model, block, ATTENTION)!;
  const { title, sentence, formula } = about(model.spec, part);
  const Panel = PANELS[shortName(part.name)] ?? SizesPanel;
  return (
    <aside class="inspector live" aria-label="Inspector">
      <div class="inspector-part">
        <section class="section about">
          <header>
            <h2>{title}</h2>
            {part.block !== null && <span>block {block}</span>}
            {Panel !== AttentionPanel && (
              <button
                type="button"
                class="quiet"
                aria-label="Back to attention"
                title="Back to attention"
                onClick={() => (selection.part.value = ATTENTION)}
              >
                <Icon name="close" />
              </button>
            )}
          </header>
          <p>{sentence}</p>
          <Formula lines={formula} />
        </section>
        <Panel shown={shown} part={part} />
      </div>
      {run ? <NextToken shown={shown} run={run} /> : <ModelSizes model={model} />}
    </aside>
  );
}
