/** Requests that outlast a busy or restarting server. */

import { backend } from "./backend.ts";
import { readEvents, type ServerEvent } from "./events.ts";
import { lost, patiently, Unavailable } from "./patience.ts";
import type { Call } from "./server.ts";
import type { Problem } from "./types.ts";

export { accessToken } from "./token.ts";
export type { Call };

export const { send } = backend;

export function bytes(path: string, call: Call = {}): Promise<ArrayBuffer> {
  return patiently(async () => (await send(path, call)).arrayBuffer().catch(lost), call.signal);
}

export const parseJson = (body: ArrayBuffer) => JSON.parse(new TextDecoder().decode(body));

export const json = <T>(path: string, call?: Call): Promise<T> => bytes(path, call).then(parseJson);

/** Gives the data of the last event. A stream that is cut starts again, and repeats no event. */
export function events<T>(
  path: string,
  call: Call,
  isLast: (event: ServerEvent) => boolean,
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
      if (isLast(message)) return message.data as T;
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
