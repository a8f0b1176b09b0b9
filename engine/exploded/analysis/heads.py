"""What attention heads do."""

import numpy as np
from numpy.typing import NDArray

from exploded.basics.errors import Error
from exploded.models.model import CoreModel
from exploded.models.run import CoreRun

REPEAT = 32  # Tokens in the random sequence.


def head_roles(model: CoreModel) -> dict[str, NDArray[np.float32]]:
    """Attentions by heads: the mean weight on each role's target, on a random sequence said twice.

    An opening token comes before both, so that `first` is never another role's target too.
    An encoder-decoder gets the same sequence on both sides. An encoder's ends in its separator, as
    all its texts do, since that is where its idle heads look.
    """
    separator = model.tokenizer.separator if model.spec.takes_pair else None
    closing = [separator] if separator is not None and separator < model.spec.vocabulary else []
    length = min(REPEAT, (model.spec.context - 1 - len(closing)) // 2, model.spec.vocabulary - 1)
    if length < 2:
        raise Error(f"{model.name} has too short a context for a repeated sequence.")
    opening, *once = np.random.default_rng(0).choice(model.spec.vocabulary, length + 1, False)
    bos = model.tokenizer.bos
    ids = [bos if bos is not None and 0 <= bos < model.spec.vocabulary else opening, *once, *once]
    ids += closing
    run = CoreRun.of(model, model.sequences(ids, ids if model.spec.encoder_blocks else None))
    every, again = np.arange(2, 2 * length + 1), np.arange(length + 1, 2 * length + 1)
    targets = {
        "previous": (every, every - 1),
        "first": (every, every * 0),
        "self": (every, every),
        "duplicate": (again, again - length),
        "induction": (again, again - length + 1),
    }
    graph = model.graph
    patterns = np.stack([run[graph.within(name, "pattern").name] for name in graph.attentions])
    roles = {role: patterns[..., *cells].mean(axis=-1) for role, cells in targets.items()}
    for scores in roles.values():
        scores.flags.writeable = False
    return roles


def carried(run: CoreRun, block: int | str) -> NDArray[np.float32]:
    """Heads by tokens: the length of what a head would write if it looked at that token alone.

    Times an attention weight, this is the size of what one thread adds to the stream.
    """
    name = run.graph.sublayer(block, "attn")
    weight = run.model.weights.read(run.graph.output_weight(name), ()).transpose(1, 2, 0)  # H,d,D
    values = run[run.graph.within(name, "value").name].swapaxes(0, 1)  # K,T,d
    values = values.repeat(len(weight) // len(values), axis=0)
    # |v W|² = v (W Wᵀ) vᵀ, which is d wide where the write itself is D wide.
    squares = ((values @ (weight @ weight.swapaxes(1, 2))) * values).sum(axis=-1)
    return np.asarray(np.sqrt(np.maximum(squares, 0)))
