/** How each of the engine's activation functions is written. */
export const ACTIVATIONS = {
  gelu: "GELU",
  gelu_tanh: "GELU",
  relu: "ReLU",
  silu: "SiLU",
  tanh: "tanh",
  sigmoid: "sigmoid",
};

export type Activation = keyof typeof ACTIVATIONS;
