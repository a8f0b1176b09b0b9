"""Training a small Llama from random weights, on the engine's own ops and backward rules."""
