/** Keeps the selection in the address's fragment, which has no length limit on the server. */

import { effect } from "@preact/signals";
import { isDesign } from "../api/client.ts";
import { catalogue } from "./catalogue.ts";
import { isContinuous, readLink, writeLink } from "./linked.ts";
import { modelId } from "./run.ts";

/** A gesture is written once it pauses. */
const SETTLE_MS = 150;

/** Safari throws past 100 writes in 10 seconds, or in 30 in older versions. This allows 40 + 50. */
const BURST = { writes: 40, withinMs: 30_000, thenSettleMs: 600 };

const addressed = () => new URLSearchParams(location.hash.slice(1));

/** These three signs may stand as they are, except at the end, where mail and chat would drop them. */
export const fragmentOf = (link: URLSearchParams) =>
  `#${link}`.replace(/%(2C|3A|3B)(?!$)/g, (sign) => decodeURIComponent(sign));

/** The selection that the history's last entry stands for, however its address spells that. */
let written: URLSearchParams;
let amended: string | null = null;

/** Make a change part of the history's last entry, so that Back does not stop halfway. */
export function amendAddress(change: () => void): void {
  const isWritten = [String(written), amended].includes(String(writeLink()));
  change();
  amended = isWritten ? String(writeLink()) : null;
}

export function keepSelectionInAddress(): void {
  let gesture: string | undefined;
  let pressed: Element | undefined;
  let timer: ReturnType<typeof setTimeout> | undefined;
  let writtenAt: number[] = [];

  function read() {
    readLink(addressed());
    written = writeLink();
    gesture = undefined;
  }

  /** A gesture keeps to one button. Or Clear would overwrite the entry of the text that it clears. */
  function endGesture({ target }: Event) {
    const button = (target as Element).closest("button, [type=checkbox]");
    if (button && button !== pressed) [pressed, gesture] = [button, undefined];
  }

  function gestureOf(link: URLSearchParams) {
    // One design after another is a dragged slider.
    const models = [link, written].map((each) => each.get("model") ?? "");
    if (models.every(isDesign) && models[0] !== models[1]) return "model";
    return [...link.keys(), ...written.keys()]
      .find((name) => isContinuous(name) && link.get(name) !== written.get(name));
  }

  function write(link: URLSearchParams) {
    const amends = String(link) === amended;
    amended = null;
    if (String(link) === String(written)) return;
    const changed = gestureOf(link);
    // Another server may have another default, so a link names its model.
    const unnamed = !link.has("model") && modelId.value === catalogue.value?.default;
    const address = new URLSearchParams(unnamed ? [["model", modelId.value!], ...link] : link);

    // In a frame that was given its text, a bare fragment would count from the outer page.
    const whole = location.href.split("#")[0] + fragmentOf(address);
    const continues = amends || (changed && changed === gesture);
    history[continues ? "replaceState" : "pushState"](null, "", whole);
    [written, gesture] = [link, changed];
    writtenAt = [performance.now(), ...writtenAt].slice(0, BURST.writes);
  }

  function pauseBefore(link: URLSearchParams) {
    const since = performance.now() - (writtenAt[BURST.writes - 1] ?? -Infinity);
    if (since < BURST.withinMs) return BURST.thenSettleMs;
    return gestureOf(link) ? SETTLE_MS : 0;
  }

  read();
  addEventListener("popstate", read);
  addEventListener("click", endGesture, { capture: true });
  effect(() => {
    const link = writeLink();
    clearTimeout(timer);
    document.documentElement.dataset.addressed = "false";
    timer = setTimeout(() => {
      document.documentElement.dataset.addressed = "true";
      write(link);
    }, pauseBefore(link));
  });
}
