/** Requests that outlast a busy or restarting server, and whose failures read as a sentence. */

import { answerFrom, archive } from "../lesson/file/answers.ts";
import { readEvents, type ServerEvent } from "./events.ts";
import { patiently, Unavailable } from "./patience.ts";
import type { Problem } from "./types.ts";

/** A shared server prints it in its link. */
export const accessToken = new URLSearchParams(globalThis.location?.search).get("token");

export interface Call extends RequestInit {
  /** Tells the server again what a 404 may mean that it has forgotten. */
  remind?: () => Promise<unknown>;
}

/** Behind a proxy, the reminder may reach one replica and the request another. */
const MOST_REMINDERS = 3;

function lost(): never {
  throw new Unavailable("away");
}

async function refusal(response: Response): Promise<Error> {
  const { status, headers } = response;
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
  const headers = new Headers(init.headers);
  if (accessToken) headers.set("Authorization", `Bearer ${accessToken}`);
  for (let reminders = 0;; reminders++) {
    const response = await fetch(path, { ...init, headers }).catch(lost);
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
    const stream = readEvents((await send(path, call)).body!);
    try {
      for (let heard = 0;; heard++) {
        const { done, value } = await stream.next().catch(lost);
        if (done) lost();
        if (value.event === "error") {
          const { detail, busy } = value.data as Problem & { busy: boolean };
          throw busy ? new Unavailable("busy") : new Error(detail);
        }
        if (value.event === last) return value.data as T;
        if (heard < told) continue;
        told++;
        onEvent(value);
      }
    } finally {
      await stream.return(null);
    }
  }, call.signal);
}

export function posting(body: object, accept: string, signal?: AbortSignal): Call {
  const headers = { "Content-Type": "application/json", Accept: accept };
  return { method: "POST", headers, body: JSON.stringify(body), signal };
}
