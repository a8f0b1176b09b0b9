/** A shared server's access token, which the address holds. A restart can change it. */

import { signal } from "@preact/signals";
import { address } from "./routes.ts";

export let accessToken = new URLSearchParams(globalThis.location?.search).get("token");

/** Whether the server refuses that token. */
export const lockedOut = signal(false);

function putInAddress(): void {
  history.replaceState(
    null,
    "",
    address(location.pathname, { token: accessToken }) + location.hash,
  );
}

/** Takes the token in what was pasted, if the server does. Its redirect says which that is. */
export async function tryToken(pasted: string): Promise<"taken" | "wrong" | "away"> {
  const answer = await fetch(address("/", { token: pasted })).catch(() => null);
  if (!answer || answer.status >= 500) return "away";
  if (!answer.ok) return "wrong";
  accessToken = new URL(answer.url).searchParams.get("token");
  putInAddress();
  addEventListener("popstate", putInAddress); // Earlier entries have the old one.
  lockedOut.value = false;
  return "taken";
}
