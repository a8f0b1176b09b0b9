"""A config's design, unless its sizes are beyond any real model's. It may be a stranger's."""

from exploded.basics.errors import Error
from exploded.families import Config, family_of, for_task
from exploded.graph.spec import Spec

BLOCK_KEYS = ("n_layer", "num_hidden_layers", "num_layers", "num_decoder_layers", "n_layers")
MOST_BLOCKS, MOST_EXPERTS, MOST_REACH = 256, 2**10, 2**16
MOST = {
    "width": 2**17,
    "heads": 2**10,
    "head_width": 2**12,
    "units": 2**20,
    "vocabulary": 2**22,
    "context": 2**25,
}


def spec_of(config: Config) -> Spec:
    family = family_of(config)
    for values in (config.values, config.section("text_config")):
        for key in BLOCK_KEYS:  # First, since a family may list a setting for each block.
            _check(key, values.get(key), MOST_BLOCKS)
    try:
        spec = for_task(family.spec(config), family, config)
    except OverflowError:
        raise Error("config.json holds a number too large to compute with. Check it.") from None
    for name, most in MOST.items():
        _check(f"the {name.replace('_', ' ')}", getattr(spec, name), most)
    if spec.experts:
        _check("the number of experts", spec.experts.count, MOST_EXPERTS)
        _check("intermediate_size", spec.experts.dense_units, MOST["units"])
    _check("type_vocab_size", spec.token_types, MOST_REACH)
    if spec.buckets:
        _check("the greatest relative distance", spec.buckets.reach, MOST_REACH)
        _check("the number of buckets", spec.buckets.count, MOST_REACH)
    return spec


def _check(name: str, size: object, most: int) -> None:
    if isinstance(size, int) and size > most:
        raise Error(
            f"In config.json, {name} is {f'{size:,}':.40}, and the limit is {most:,}. Check it."
        )
