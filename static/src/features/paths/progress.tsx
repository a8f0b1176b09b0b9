import { asOnePress } from "../../basics/one_press.ts";

interface Props {
  going: boolean;
  /** Such as `3 of 48`. */
  count: string | null;
  cancel(): void;
  resume(): void;
}

/** It is one button, so that it keeps the focus. */
export function Progress({ going, count, cancel, resume }: Props) {
  return (
    <div class="paths-progress" data-moving={going}>
      <span role="status">
        {going ? "Measuring" : "Stopped"}
        {count && ` ${going ? "" : "at "}${count}`}
      </span>
      <button
        type="button"
        class="button small"
        onClick={() => (asOnePress(), going ? cancel() : resume())}
      >
        {going ? "Cancel" : "Measure"}
      </button>
    </div>
  );
}
