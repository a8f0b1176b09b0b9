/** Keeps the selection in the address's fragment, which has no length limit on the server. */

import { effect } from "@preact/signals";
import { catalogue } from "./catalogue.ts";
import { readLink, writeLink } from "./link.ts";
import { modelId } from "./run.ts";

/** Typed or dragged: a stream of changes to one of these makes one history entry. */
const CONTINUOUS = ["prompt", "explode", "view", "temperature"];
/** Browsers limit how often history may be written. */
const SETTLE_MS = 150;

const addressed = () => new URLSearchParams(location.hash.slice(1));

export function keepSelectionInAddress(): void {
  let written: URLSearchParams;
  let gesture: string | undefined;
  let timer: ReturnType<typeof setTimeout> | undefined;

  function read() {
    readLink(addressed());
    written = writeLink();
    gesture = undefined;
  }

  function write(link: URLSearchParams) {
    if (String(link) === String(written)) return;
    const changed = CONTINUOUS.find((name) => link.get(name) !== written.get(name));
    // Another server may have another default, so a link names its model.
    const unnamed = !link.has("model") && modelId.value === catalogue.value?.default;
    const address = new URLSearchParams(unnamed ? [["model", modelId.value!], ...link] : link);
    history[changed && changed === gesture ? "replaceState" : "pushState"](null, "", `#${address}`);
    [written, gesture] = [link, changed];
  }

  read();
  addEventListener("popstate", read);
  effect(() => {
    const link = writeLink();
    clearTimeout(timer);
    const dragging = CONTINUOUS.some((name) => link.get(name) !== written.get(name));
    timer = setTimeout(() => write(link), dragging ? SETTLE_MS : 0);
  });
}
