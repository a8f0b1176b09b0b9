export interface Tensor {
  shape: number[];
  /** In C order. Shared through the cache: do not write to it. */
  values: Float32Array;
}

/** Read a version 1 .npy file of little-endian float32, which is all that the server writes. */
export function parseNpy(buffer: ArrayBuffer): Tensor {
  const start = 10 + new DataView(buffer).getUint16(8, true);
  const header = new TextDecoder().decode(buffer.slice(10, start));
  const sizes = header.match(/'shape': \(([^)]*)\)/)![1].match(/\d+/g) ?? [];
  return { shape: sizes.map(Number), values: new Float32Array(buffer, start) };
}
