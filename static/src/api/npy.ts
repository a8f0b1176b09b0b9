import type { Tensor } from "../basics/arrays.ts";

export type { Tensor };

function headerOf(buffer: ArrayBuffer, at: number) {
  const start = at + 10 + new DataView(buffer).getUint16(at + 8, true);
  const header = new TextDecoder().decode(buffer.slice(at + 10, start));
  const sizes = header.match(/'shape': \(([^)]*)\)/)![1].match(/\d+/g) ?? [];
  return { start, shape: sizes.map(Number) };
}

/** Read a version 1 .npy file of little-endian float32, which is all that the server writes. */
export function parseNpy(buffer: ArrayBuffer): Tensor {
  const { start, shape } = headerOf(buffer, 0);
  return { shape, values: new Float32Array(buffer, start) };
}

/** The files that stand one after another in a buffer. */
export function splitNpy(buffer: ArrayBuffer): ArrayBuffer[] {
  const files: ArrayBuffer[] = [];
  for (let at = 0; at < buffer.byteLength; at += files.at(-1)!.byteLength) {
    const { start, shape } = headerOf(buffer, at);
    files.push(buffer.slice(at, start + shape.reduce((bytes, size) => bytes * size, 4)));
  }
  return files;
}

/** As `numpy.save` would write it. */
export function npyFile({ shape, values }: Tensor): Blob {
  const sizes = shape.join(", ") + (shape.length === 1 ? "," : "");
  const header = `{'descr': '<f4', 'fortran_order': False, 'shape': (${sizes}), }`.padEnd(117);
  const [mark, version] = [Uint8Array.of(0x93), Uint8Array.of(1, 0, header.length + 1, 0)];
  return new Blob([mark, "NUMPY", version, header, "\n", values as Float32Array<ArrayBuffer>]);
}
