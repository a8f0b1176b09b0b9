"""A family with kinds of part that the page has never heard of: GPT-2, with a ballot in its MLP.

python tests/novel_family.py [--port N]    # serves a random one as local/routed
"""

import json
import sys
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import numpy as np
from safetensors.numpy import load_file, save_file

from exploded.families import FAMILIES, Stored, gpt2
from exploded.graph import ops, transformer
from exploded.graph.parts import Op
from exploded.graph.spec import Spec
from exploded.graph.terms import Working

BASE = Path(__file__).parent / "engine/fixtures/checkpoints/gpt2-tanh-gelu"
ID, VOTERS = "local/routed", 3
plain_mlp = transformer.mlp


class RoutedSpec(Spec):
    pass


@dataclass(frozen=True)
class Weigh(Op):
    """Each unit, times the sum of its token's votes."""

    kind = "weigh"
    units: str
    votes: str

    def __call__(self, read, at, out):
        votes = read(self.votes, {**at, "voter": slice(None)})
        return read(self.units, at) * votes.sum(axis=-1, keepdims=True)

    def backward(self, read, at, out, name):
        if name == self.units:
            return out.grad * read(self.votes, at).sum(axis=-1, keepdims=True)
        each = (out.grad * read(self.units, at)).sum(axis=-1)
        return read.xp.stack([each] * read.sizes["voter"], axis=-1)

    def terms(self, look, cell):
        return Working([(look(self.units, cell), look(self.votes, cell))])

    @property
    def operands(self):
        return self.units, self.votes


def routed_mlp(g, x, out):
    if not isinstance(g.spec, RoutedSpec):
        return plain_mlp(g, x, out)
    votes = g.linear("mlp.ballot", "ballot", x, (g.axis("voter", VOTERS),), biased=False)
    pre = g.step("mlp.up", "widening", "Up projection").linear(
        "mlp.pre", "up_projection", x, ("unit",), biased=True
    )
    by_unit = ("token", "unit")
    units = g.part("mlp.post", "units", ops.Activate(pre, "gelu_tanh"), by_unit, title="MLP units")
    weighed = g.part("mlp.weighed", "weighed_units", Weigh(units, votes), by_unit)
    return g.linear("mlp_out", "down_projection", weighed, ("channel",), True, out)


FAMILY = replace(
    gpt2.FAMILY,
    spec=lambda config: RoutedSpec(**vars(gpt2.spec(config))),
    tensors={**gpt2.FAMILY.tensors, "mlp.ballot": Stored("h.{n}.mlp.ballot")},
)


@contextmanager
def routed():
    """Adds the family, and gives the folder of a random checkpoint of it."""
    config = json.loads((BASE / "config.json").read_text()) | {"model_type": "routed"}
    tensors, dice = load_file(BASE / "model.safetensors"), np.random.default_rng(0)
    for n in range(config["n_layer"]):
        ballot = dice.normal(0, 0.3, (VOTERS, config["n_embd"]))
        tensors[f"transformer.h.{n}.mlp.ballot.weight"] = ballot.astype(np.float32)
    with (
        TemporaryDirectory() as scratch,
        patch.dict(FAMILIES, routed=FAMILY),
        patch.object(transformer, "mlp", routed_mlp),
    ):
        folder = Path(scratch, "routed")
        folder.mkdir()
        (folder / "config.json").write_text(json.dumps(config))
        save_file(tensors, folder / "model.safetensors")
        yield folder


if __name__ == "__main__":
    from exploded_app.cli import main

    with routed() as folder:
        sys.argv[1:1] = ["serve", "--no-browser", "--device=cpu", f"--model={folder}"]
        main()
