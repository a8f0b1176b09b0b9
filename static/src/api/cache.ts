const MOST_BYTES = 48 * 2 ** 20;
const kept = new Map<string, ArrayBuffer>();
let keptBytes = 0;

type Load = () => Promise<ArrayBuffer>;

/** Loads under way, each with the signal that would abort it. */
const coming = new Map<string, { body: Promise<ArrayBuffer>; abort?: AbortSignal }>();

/** Several panels ask for the same thing at once. If the first gives up, the next asks afresh. */
function shared(path: string, load: Load, abort?: AbortSignal): Promise<ArrayBuffer> {
  const first = coming.get(path);
  if (first && !first.abort?.aborted) {
    return first.body.catch((error) =>
      first.abort?.aborted && !abort?.aborted ? shared(path, load, abort) : Promise.reject(error)
    );
  }
  const body = load().finally(() => coming.get(path)?.body === body && coming.delete(path));
  coming.set(path, { body, abort });
  return body;
}

/** For answers that stay the same. The least recently used goes first. */
export async function cached(path: string, load: Load, abort?: AbortSignal): Promise<ArrayBuffer> {
  const body = kept.get(path) ?? await shared(path, load, abort);
  if (!kept.delete(path)) keptBytes += body.byteLength;
  kept.set(path, body);
  for (const [oldest, { byteLength }] of kept) {
    if (keptBytes <= MOST_BYTES) break;
    kept.delete(oldest);
    keptBytes -= byteLength;
  }
  return body;
}

/** For when the server may have come back with other weights. */
export function forgetAnswers(): void {
  kept.clear();
  keptBytes = 0;
}
