export interface Token {
  id: number;
  text: string;
  bytes: string | null;
  character: string | null;
  start: number;
  stop: number;
}

export interface Candidate {
  id: number;
  text: string;
  probability: number;
  logit: number;
}

export interface Spec {
  width: number;
  blocks: number;
  heads: number;
  kv_heads: number;
  head_width: number;
  units: number;
  vocabulary: number;
  context: number;
  norm: "layer" | "rms";
  eps: number;
  positions: "learned" | "rotary";
  rotary: { base: number; scaling: unknown } | null;
  activation: "gelu" | "gelu_tanh" | "relu" | "silu";
  gated: boolean;
  attention_bias: boolean;
  mlp_bias: boolean;
  tied: boolean;
  scale_scores: boolean;
  scale_by_depth: boolean;
}

export interface Counts {
  parameters: number;
  block_parameters: number;
  attention_parameters: number;
  mlp_parameters: number;
  mlp_share: number;
  flops_per_token: number;
  flops_per_context_token: number;
  number_type: string;
  weight_bytes: number;
  kv_cache_bytes_per_token: number;
}

export interface ModelSummary {
  id: string;
  name: string;
  family: string;
  note: string | null;
  parameters: number;
  prompt: string;
  state: "ready" | "absent" | "downloading" | "failed" | "unpublished";
  progress: { done: number; total: number | null } | null;
  failure: string | null;
  hub_id: string | null;
  gated: boolean;
  download_bytes: number | null;
  relative: string | null;
}

export interface Models {
  default: string;
  models: ModelSummary[];
}

export interface Health {
  version: string;
  device: "cpu" | "cuda";
  device_name: string;
  device_reason: string | null;
}

export interface PartDescription {
  name: string;
  op: string;
  block: number | null;
  reads: string[];
  weights: { name: string; shape: number[] }[];
  axes: string[];
  shape: (number | null)[];
  parameters: number;
  flops: number;
}

export interface ModelDescription extends ModelSummary {
  spec: Spec;
  counts: Counts;
  parts: PartDescription[];
}

export interface Recipe {
  model: string;
  prompt?: string | null;
  ids?: number[] | null;
}

export interface RunSummary {
  id: string;
  model: string;
  tokens: Token[];
  top: Candidate[];
  histogram: { edges: number[]; counts: number[] };
  tensors: Record<string, number[]>;
}

export interface BlockEvent {
  block: number;
  head_sources: number[];
  head_weights: number[];
  active_units: number;
  strongest_units: number[];
  strongest_activations: number[];
  residual_norm: number;
}
