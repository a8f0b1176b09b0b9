import { signal } from "@preact/signals";
import { BlockRange } from "../../../widgets/pickers.tsx";
import type { Live } from "../../../selection/inspector.ts";
import { pairFor } from "../../../selection/sweeps/examples.ts";
import { steered } from "../../../selection/edits/edit.ts";
import { Strength, TextField, ToolForm, WhichTokens } from "../../../widgets/fields.tsx";
import { add } from "../../../selection/edits/state.ts";
import { blockWords } from "../../../selection/edits/words.ts";
import { takesNumbers } from "../../../selection/catalogue.ts";
import { writes } from "../../../model/task.ts";

const draft = signal({ source: "", baseline: "", value: 1, all: true });
const change = (some: Partial<typeof draft.value>) => (draft.value = { ...draft.value, ...some });

export function Steer({ shown }: { shown: Live }) {
  const { all, ...steering } = draft.value;
  const { stack, tower } = shown;
  const pair = pairFor(shown.model);
  const [toward, away] = stack || takesNumbers(shown.model.id)
    ? [pair?.prompt, pair?.source]
    : ["I love it. It is wonderful", "I hate it. It is terrible"];
  const compared = tower.has_source
    ? "the streams of their decoders' start tokens"
    : writes(shown.model)
    ? "their last tokens' streams"
    : "their streams, each at the token that the page first follows";
  const token = all ? undefined : shown.position;
  return (
    <ToolForm
      title="Steer the stream"
      lesson={`Run two prompts, and take the difference between ${compared}. Adding it to this prompt's stream pushes the model from one toward the other.`}
      submit={() => add(steered({ ...shown, token }, steering))}
    >
      <TextField
        label="Toward"
        placeholder={toward}
        required
        value={steering.source}
        set={(source) => change({ source })}
      />
      <TextField
        label="Away from"
        placeholder={away}
        required
        value={steering.baseline}
        set={(baseline) => change({ baseline })}
      />
      <BlockRange shown={shown} />
      <Strength value={steering.value} onPick={(value) => change({ value })} />
      <WhichTokens all={all} set={(all) => change({ all })} />
      <button type="submit" class="button primary">Steer {blockWords(shown)}</button>
    </ToolForm>
  );
}
