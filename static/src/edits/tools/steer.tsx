import { signal } from "@preact/signals";
import { Section } from "../../panels/inspector/section.tsx";
import type { Live } from "../../panels/inspector/state.ts";
import { steered } from "../edit.ts";
import { BlockRange, Form, Strength, TextField, WhichTokens } from "../fields.tsx";
import { add } from "../state.ts";

const draft = signal({ source: "", baseline: "", value: 1, all: true });
const change = (some: Partial<typeof draft.value>) => (draft.value = { ...draft.value, ...some });

export function Steer({ shown }: { shown: Live }) {
  const { all, ...steering } = draft.value;
  const token = all ? undefined : shown.position;
  return (
    <Section
      name="edit-tool"
      title="Steer the stream"
      lesson="Run two prompts, and take the difference between their last tokens' streams. Adding it to this prompt's stream pushes the model from one toward the other."
    >
      <Form submit={() => add(steered(shown.block, steering, token))}>
        <TextField
          label="Toward"
          placeholder="I love it. It is wonderful"
          required
          value={steering.source}
          set={(source) => change({ source })}
        />
        <TextField
          label="Away from"
          placeholder="I hate it. It is terrible"
          required
          value={steering.baseline}
          set={(baseline) => change({ baseline })}
        />
        <BlockRange shown={shown} />
        <Strength value={steering.value} onPick={(value) => change({ value })} />
        <WhichTokens all={all} set={(all) => change({ all })} />
        <button type="submit" class="button primary">Steer block {shown.block}</button>
      </Form>
    </Section>
  );
}
