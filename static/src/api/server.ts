/** One request to the server, whose failure reads as a sentence. */

import { lost, Unavailable } from "./patience.ts";
import { accessToken, lockedOut } from "./token.ts";
import type { Problem } from "./types.ts";

export interface Call extends RequestInit {
  /** Tells the server again what a 404 may mean that it has forgotten. */
  remind?: () => Promise<unknown>;
}

/** Behind a proxy, the reminder may reach one replica and the request another. */
const MOST_REMINDERS = 3;

async function refusal(response: Response): Promise<Error> {
  const { status, headers } = response;
  if (status === 401) return new Unavailable("locked");
  if (status === 503) return new Unavailable("busy", Number(headers.get("Retry-After")) || 0);
  if (status === 502 || status === 504) return new Unavailable("away");
  if (status >= 500) return new Error(`The server failed (${status}). Its terminal says why.`);
  // A proxy's own refusals are not JSON.
  const problem: Problem | null = await response.json().catch(() => null);
  return new Error(problem?.detail ?? `The server refused the request (${status}).`);
}

/** One attempt, with no waiting for the server. */
export async function sendToServer(path: string, { remind, ...init }: Call): Promise<Response> {
  for (let reminders = 0;; reminders++) {
    const [headers, token] = [new Headers(init.headers), accessToken];
    if (token) headers.set("Authorization", `Bearer ${token}`);
    const response = await fetch(path, { ...init, headers }).catch(lost);
    if (token === accessToken && response.status < 500) lockedOut.value = response.status === 401;
    if (response.ok) return response;
    if (response.status !== 404 || !remind || reminders === MOST_REMINDERS) {
      throw await refusal(response);
    }
    await remind();
  }
}
