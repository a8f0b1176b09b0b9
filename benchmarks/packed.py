"""The packed GPT-2 block, in exploded and in plain torch, on the same numbers."""

from collections.abc import Callable
from math import prod
from typing import Any

import numpy as np
import torch
from torch.nn.functional import gelu, layer_norm

import exploded
from exploded.devices import Device

WIDTH, HEADS, UNITS, TOKENS = 768, 12, 3072, 1024
NORM = [(WIDTH,), (WIDTH,)]
ATTENTION = [(WIDTH, 3 * WIDTH), (3 * WIDTH,), (WIDTH, WIDTH), (WIDTH,)]
MLP = [(WIDTH, UNITS), (UNITS,), (UNITS, WIDTH), (WIDTH,)]
SHAPES = [*NORM, *ATTENTION, *NORM, *MLP]


def torch_block(x: Any, weights: list[Any]) -> Any:
    gain1, bias1, qkv, qkv_bias, out, out_bias, gain2, bias2, up, up_bias, down, down_bias = weights
    projected = torch.addmm(qkv_bias, layer_norm(x, (WIDTH,), gain1, bias1), qkv)
    q, k, v = projected.view(len(x), 3, HEADS, -1).permute(1, 2, 0, 3)  # Each H,T,d.
    pattern = (q @ k.mT / q.shape[-1] ** 0.5).softmax(-1)
    x = x + torch.addmm(out_bias, (pattern @ v).transpose(0, 1).flatten(1), out)
    units = gelu(
        torch.addmm(up_bias, layer_norm(x, (WIDTH,), gain2, bias2), up), approximate="tanh"
    )
    return x + torch.addmm(down_bias, units, down)


def both_sides(device: Device, torch_device: str) -> tuple[Callable[[], Any], Callable[[], Any]]:
    """Ours and torch's. Each takes x from the host, and brings the block's output back."""
    dice = np.random.default_rng(0)
    arrays = [
        dice.standard_normal(prod(shape), np.float32) * (0.02 if shape[1:] else 0.5)
        for shape in SHAPES
    ]
    x = dice.standard_normal((TOKENS, WIDTH), np.float32)
    block = exploded.packed_block(np.concatenate(arrays), causal=False, device=device)
    weights = [
        torch.from_numpy(array).view(shape).to(torch_device)
        for array, shape in zip(arrays, SHAPES, strict=True)
    ]
    return (
        lambda: block.run(x)["blocks.0.resid_post"],
        lambda: torch_block(torch.from_numpy(x).to(torch_device), weights).cpu().numpy(),
    )
