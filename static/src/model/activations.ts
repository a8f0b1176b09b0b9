import type { Spec } from "../api/types.ts";

export const ACTIVATIONS: Record<Spec["activation"], string> = {
  gelu: "GELU",
  gelu_tanh: "GELU",
  relu: "ReLU",
  silu: "SiLU",
};
