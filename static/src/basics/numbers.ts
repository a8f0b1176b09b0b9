const grouped = new Intl.NumberFormat("en-US");
const threeDigits = new Intl.NumberFormat("en-US", { maximumSignificantDigits: 3 });

/** With a true minus sign, and the sign for infinity. */
export const withMinus = (number: number | string) =>
  String(number).replace(/^-/, "−").replace("Infinity", "∞");

/** With a plus before a positive one. */
export const signed = (value: number, format: (value: number) => string = withMinus) =>
  (value > 0 ? "+" : "") + format(value);

/** 124,439,808 */
export function formatCount(count: number): string {
  return grouped.format(count);
}

/** 1 token, 14 tokens */
export function counted(count: number, noun: string): string {
  return `${formatCount(count)} ${noun}${count === 1 ? "" : "s"}`;
}

function scaled(value: number, step: number, units: string[]): string {
  let power = 0;
  while (value / step ** power >= 999.5 && power < units.length - 1) power++;
  return threeDigits.format(value / step ** power) + units[power];
}

/** 124M, 8.03B */
export function formatCompact(count: number): string {
  return scaled(count, 1000, ["", "K", "M", "B", "T"]);
}

/** 72 KiB */
export function formatBytes(bytes: number): string {
  return scaled(bytes, 1024, [" B", " KiB", " MiB", " GiB", " TiB"]);
}

/** 549 MB, as the hub and the terminal count it. */
export function formatDownload(bytes: number): string {
  return scaled(bytes, 1000, [" B", " kB", " MB", " GB", " TB"]);
}

/** 247 MFLOPs */
export function formatFlops(flops: number): string {
  return scaled(flops, 1000, [" ", " k", " M", " G", " T"]) + "FLOPs";
}

/** 44.6% */
export function formatPercent(share: number, decimals = 1): string {
  return `${(share * 100).toFixed(decimals)}%`;
}

/** Four significant digits, with a true minus sign. */
export function formatValue(value: number): string {
  const size = Math.abs(value);
  const digits = size === Infinity ? "∞" : size >= 1000 ? size.toFixed(0) : size.toPrecision(4);
  return (value < 0 ? "−" : "") + (size === 0 ? "0" : digits);
}

/** −1.789. `plus` goes before a positive one. */
export function formatLogit(value: number, plus: "" | "+" = ""): string {
  const digits = Math.abs(value).toFixed(3);
  return (Number(digits) === 0 ? "" : value < 0 ? "−" : plus) + digits;
}

/** 12×14×14. An axis of tokens is `null` in a part's shape, and reads T without a run. */
export function formatShape(shape: readonly (number | null)[], tokens?: number): string {
  return shape.map((size) => size ?? tokens).map((size) => size ? formatCount(size) : "T")
    .join("×");
}
