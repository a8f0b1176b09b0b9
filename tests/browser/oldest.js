// Takes away what one of the oldest supported browsers lacks, so that every test finds a use of it.
for (
  const [owner, names] of [
    [ReadableStream.prototype, [Symbol.asyncIterator, "values"]],
    [Response.prototype, ["bytes"]],
    [Blob.prototype, ["bytes"]],
    [Iterator.prototype, Object.getOwnPropertyNames(Iterator.prototype)],
    [Promise, ["try"]],
    [RegExp, ["escape"]],
    [Math, ["sumPrecise", "f16round"]],
    [Error, ["isError"]],
    [URL, ["parse"]],
    [Map.prototype, ["getOrInsert", "getOrInsertComputed"]],
    [Uint8Array, ["fromBase64", "fromHex"]],
    [Uint8Array.prototype, ["toBase64", "toHex"]],
    [globalThis, ["Float16Array", "Temporal", "requestIdleCallback", "scheduler"]],
  ]
) for (const name of names) delete owner[name];
