import { signal } from "@preact/signals";
import { BlockRange, HeadRange, Options } from "../../panels/inspector/pickers.tsx";
import { Section } from "../../panels/inspector/section.tsx";
import type { Live } from "../../panels/inspector/state.ts";
import { patched, type Target } from "../edit.ts";
import { Form, SecondPrompt, WhichAttention, WhichTokens } from "../fields.tsx";
import { inForce, source, toggle } from "../state.ts";
import { named } from "../words.ts";

const kind = signal<Target["kind"]>("stream");
const all = signal(false);

export function Patch({ shown }: { shown: Live }) {
  const { stack, block, sublayer, head, position, run } = shown;
  const target = { kind: kind.value, stack, block, sublayer, head };
  const token = all.value ? undefined : position;
  const edits = patched(target, source.value, token);
  return (
    <Section
      name="edit-tool"
      title="Patch from a second prompt"
      lesson={`Run a second prompt${
        stack ? " with the same target" : ""
      }, and put one part's values from there into this run. If the guess follows, that part carries what differs.`}
    >
      <Form submit={() => toggle(edits)}>
        <SecondPrompt shown={shown} />
        <Options
          label="What to patch"
          options={[["stream", "Stream"], ["head", "Head"], ["attention", "Attention"], [
            "mlp",
            "MLP",
          ]]}
          value={kind.value}
          onPick={(own: Target["kind"]) => (kind.value = own)}
        />
        <WhichTokens all={all.value} set={(every) => (all.value = every)} />
        <BlockRange shown={shown} />
        {(kind.value === "head" || kind.value === "attention") && <WhichAttention shown={shown} />}
        {kind.value === "head" && <HeadRange shown={shown} />}
        <button type="submit" class="button primary">
          {inForce(edits) ? "Undo this patch" : `Patch ${named({ ...target, token }, run)}`}
        </button>
      </Form>
    </Section>
  );
}
