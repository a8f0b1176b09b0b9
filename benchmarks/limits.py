"""The least time that a pass could take, given how fast a machine moves bytes and multiplies."""

from dataclasses import dataclass

import exploded


@dataclass(frozen=True)
class Limits:
    bytes_per_second: float
    flops_per_second: float

    def floor(self, name: str, tokens: int, predictions: int = 1) -> float:
        """The longer of reading the weights once and doing the products."""
        blueprint = exploded.describe(name)
        counts, unembed = blueprint.counts, 2 * blueprint.spec.vocabulary * blueprint.spec.width
        flops = tokens * (counts.flops_per_token - unembed) + predictions * unembed
        flops += counts.flops_per_context_token * tokens * (tokens + 1) // 2
        weight_bytes = 2 * counts.flops_per_token  # Four bytes for each multiply-add.
        return max(weight_bytes / self.bytes_per_second, flops / self.flops_per_second)
