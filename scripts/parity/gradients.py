"""Gradients from torch's autograd, under exploded's names.

They are of the mean next-token loss. Where there is none, they are of logit 1 less logit 0, at
token 2.
"""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch

from .record import intermediates, is_masked
from .reference import Array


def gradients(model: Any, ids: Sequence[int], source: Sequence[int] = ()) -> dict[str, Array]:
    """Of each weight, and each intermediate that the loss came through. It spoils the model."""
    torch.set_grad_enabled(True)
    for module in model.modules():
        if isinstance(module, torch.nn.Embedding):
            module.padding_idx = None  # Training would freeze that row.
    values = intermediates(model, ids, source)
    logits = values["logits"][0]
    if model.can_generate():
        loss = torch.nn.functional.cross_entropy(logits[:-1], torch.tensor(ids[1:]))
    else:
        loss = logits[2, 1] - logits[2, 0]
    bases = {
        name: value if value._base is None else value._base
        for name, value in values.items()
        if value.requires_grad
    }
    for base in bases.values():
        base.retain_grad()
    loss.backward()
    found = {
        name: _like(values[name], base) for name, base in bases.items() if base.grad is not None
    }
    for name in found:
        if name.endswith(".pattern"):  # No edit can change a masked cell.
            found[name] = found[name] * ~is_masked(values[name.replace("pattern", "scores")])
    parts = {name: grad[0].float().contiguous().numpy() for name, grad in found.items()}
    return parts | _of_weights(model)


def _like(view: Any, base: Any) -> Any:
    """A view that was made for the record lies outside the graph, but its base does not."""
    grad = torch.empty_strided(base.shape, base.stride()).copy_(base.grad)
    return grad.as_strided(view.shape, view.stride(), view.storage_offset())


def _of_weights(model: Any) -> dict[str, Array]:
    """Saved as a checkpoint, they load under the weights' names, which the forward tests prove."""
    import exploded

    for weight in model.parameters():
        weight.data = torch.zeros_like(weight) if weight.grad is None else weight.grad
    model.float()
    with TemporaryDirectory() as folder:
        model.save_pretrained(folder)
        return {name: array.copy() for name, array in exploded.load(Path(folder)).weights.items()}
