const MOST_BYTES = 48 * 2 ** 20;
const kept = new Map<string, ArrayBuffer>();
let keptBytes = 0;

/** For answers that never change. The least recently used goes first. */
export async function cached(path: string, load: () => Promise<ArrayBuffer>): Promise<ArrayBuffer> {
  const body = kept.get(path) ?? await load();
  if (!kept.delete(path)) keptBytes += body.byteLength;
  kept.set(path, body);
  for (const [oldest, { byteLength }] of kept) {
    if (keptBytes <= MOST_BYTES) break;
    kept.delete(oldest);
    keptBytes -= byteLength;
  }
  return body;
}
