/** Requests that outlast a busy or restarting server, and whose failures read as a sentence. */

import { answerFrom, archive } from "./file/answers.ts";
import { readEvents, type ServerEvent } from "./events.ts";
import { lost, patiently, Unavailable } from "./patience.ts";
import { accessToken, lockedOut } from "./token.ts";
import type { Problem } from "./types.ts";

export { accessToken };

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
export async function send(path: string, { remind, ...init }: Call): Promise<Response> {
  if (archive) return answerFrom(archive, path, init);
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

export function bytes(path: string, call: Call = {}): Promise<ArrayBuffer> {
  return patiently(async () => (await send(path, call)).arrayBuffer().catch(lost), call.signal);
}

export const parseJson = (body: ArrayBuffer) => JSON.parse(new TextDecoder().decode(body));

export const json = <T>(path: string, call?: Call): Promise<T> => bytes(path, call).then(parseJson);

/** Gives the data of the `last` event. A stream that is cut starts again, and repeats no event. */
export function events<T>(
  path: string,
  call: Call,
  last: string,
  onEvent: (event: ServerEvent) => void,
): Promise<T> {
  let told = 0;
  return patiently(async () => {
    let heard = 0;
    for await (const message of readEvents((await send(path, call)).body!)) {
      if (message.event === "error") {
        const { detail, busy } = message.data as Problem & { busy: boolean };
        throw busy ? new Unavailable("busy") : new Error(detail);
      }
      if (message.event === last) return message.data as T;
      if (heard++ < told) continue;
      told++;
      onEvent(message);
    }
    return lost();
  }, call.signal);
}

export function posting(body: object, accept: string, signal?: AbortSignal): Call {
  const headers = { "Content-Type": "application/json", Accept: accept };
  return { method: "POST", headers, body: JSON.stringify(body), signal };
}
