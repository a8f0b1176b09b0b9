/** Requests whose failures read as a sentence. */

export async function send(path: string, init: RequestInit = {}): Promise<Response> {
  try {
    return await fetch(path, init);
  } catch (cause) {
    throw new Error("The server does not answer. Is exploded still running?", { cause });
  }
}

export async function accepted(response: Response): Promise<Response> {
  if (response.ok) return response;
  throw new Error(
    response.status < 500
      ? (await response.json()).detail
      : `The server failed (${response.status}). Its terminal says why.`,
  );
}

export async function json<T>(path: string, init?: RequestInit): Promise<T> {
  return (await accepted(await send(path, init))).json();
}

export function posting(body: object, accept: string, signal?: AbortSignal): RequestInit {
  const headers = { "Content-Type": "application/json", Accept: accept };
  return { method: "POST", headers, body: JSON.stringify(body), signal };
}
