"""The 2017 encoder-decoder. It has no checkpoints, so its config borrows T5's keys."""

from math import sqrt

from exploded.families.family import Config, Family
from exploded.graph.spec import Spec


def spec(config: Config) -> Spec:
    width, heads = config.size("d_model"), config.size("num_heads")
    return Spec(
        width=width,
        blocks=config.size("num_decoder_layers"),
        encoder_blocks=config.size("num_layers"),
        heads=heads,
        kv_heads=heads,
        head_width=config.size("d_kv"),
        units=config.size("d_ff"),
        vocabulary=config.size("vocab_size"),
        context=4096,  # Sinusoids set no limit.
        arrangement="post_norm",
        norm="layer",
        eps=1e-5,
        positions="sinusoidal",
        attention_bias=True,
        output_bias=True,
        activation="relu",
        gated=False,
        mlp_bias=True,
        tied=True,
        embedding_scale=sqrt(width),
    )


FAMILY = Family(spec=spec, prefix="", tensors={}, buffers=())
