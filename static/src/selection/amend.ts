import { fragmentOf } from "./history.ts";
import { writeLink } from "./linked.ts";

/** Make a change part of the history's last entry, so that Back does not stop halfway. */
export function amendAddress(change: () => void): void {
  const isWritten = location.hash === fragmentOf(writeLink());
  change();
  if (!isWritten) return;
  history.replaceState(history.state, "", location.href.split("#")[0] + fragmentOf(writeLink()));
  dispatchEvent(new PopStateEvent("popstate"));
}
