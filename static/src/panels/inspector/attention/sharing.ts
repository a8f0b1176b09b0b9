import type { Spec } from "../../../api/types.ts";

/** The key/value head that a query head reads. */
export const sharedHead = ({ heads, kv_heads }: Spec, head: number) =>
  Math.floor(head / (heads / kv_heads));
