import { useSignal } from "@preact/signals";
import { addModel } from "../api/client.ts";
import { Message } from "../widgets/controls/message.tsx";
import { VERBATIM } from "../widgets/controls/verbatim.ts";
import { showModel } from "../selection/actions.ts";
import { askAgain, summaryOf } from "../selection/catalogue.ts";
import { explain } from "../selection/faults.ts";
import { until } from "../basics/waiting.ts";

/** Opens any Hugging Face model's blueprint. Its weights are a further click. */
export function AddModel() {
  const [text, refusal, asking] = [useSignal(""), useSignal(""), useSignal(false)];

  async function submit(event: SubmitEvent) {
    event.preventDefault();
    const form = event.currentTarget as HTMLFormElement;
    if (asking.value) return;
    [asking.value, refusal.value] = [true, ""];
    try {
      const { id } = await addModel(text.value);
      askAgain();
      await until(() => summaryOf(id) !== undefined);
      showModel(id);
      text.value = "";
      form.closest<HTMLElement>("[popover]")!.hidePopover();
    } catch (error) {
      refusal.value = explain(error as Error);
    } finally {
      asking.value = false;
    }
  }

  return (
    <form class="add-model" onSubmit={submit}>
      <label>
        Any model on Hugging Face
        <input
          required
          maxLength={1000}
          placeholder="owner/name, or its address"
          {...VERBATIM}
          value={text.value}
          onInput={(event) => ([text.value, refusal.value] = [event.currentTarget.value, ""])}
        />
      </label>
      <button type="submit" class="button" aria-disabled={asking.value}>
        {asking.value ? "Asking…" : "Open"}
      </button>
      {refusal.value
        ? (
          <p role="alert">
            <Message text={refusal.value} />
          </p>
        )
        : <p>Its blueprint comes first. No weights are fetched until you ask.</p>}
    </form>
  );
}
