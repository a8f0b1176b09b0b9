"""What the mixtures of experts share."""

from exploded.basics.errors import Error
from exploded.families.family import Config, Stored
from exploded.graph.spec import Experts

# transformers 5 holds all experts in two tensors, whose keys have no ending.
SYNONYMS = {f"experts.{key}": f"experts.{key}.weight" for key in ("gate_up_proj", "down_proj")}


def experts(config: Config, count: int, chosen: int, among_chosen: bool = True) -> Experts:
    # Ignored, since they act only in training: router_jitter_noise, router_aux_loss_coef.
    count = config.size("num_local_experts", config.size("num_experts", count))
    chosen = config.size("num_experts_per_tok", chosen)
    if chosen > count:
        raise Error(
            f"In config.json, num_experts_per_tok is {chosen}, and there are only {count} experts."
        )
    return Experts(count, chosen, among_chosen)


def tensors(router: str, gate: str, up: str, down: str, home: str = "mlp") -> dict[str, Stored]:
    """By the modules of its published files. `home` is where transformers 5 holds them."""

    def either(published: str, held: str) -> Stored:
        return Stored(f"layers.{{n}}.{published}", otherwise=Stored(f"layers.{{n}}.{home}.{held}"))

    return {
        "mlp.router": either(router, "gate" if home == "mlp" else "router"),
        "experts.mlp.pre": either(gate, "experts.gate_up_proj"),
        "experts.mlp.pre_linear": either(up, "experts.gate_up_proj"),
        "experts.mlp_out": either(down, "experts.down_proj"),
    }


ONE_BY_ONE = tensors(
    "mlp.gate", *(f"mlp.experts.{{e}}.{each}_proj" for each in ("gate", "up", "down"))
)
