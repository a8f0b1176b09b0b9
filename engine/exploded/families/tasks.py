"""What stands on a model's last block, going by the class that saved it."""

import re
from dataclasses import replace
from typing import Literal

from exploded.basics.errors import Error
from exploded.families.family import Config, Family
from exploded.graph.spec import Spec, Task

CLASSIFIERS: dict[str, Task] = {
    "ForSequenceClassification": "text_label",
    "ForTokenClassification": "token_label",
}
OTHER_HEADS = "Classification|QuestionAnswering|MultipleChoice|Reward"
MOST_LABELS = 2**16


def classes(config: Config) -> list[str]:
    listed = config.values.get("architectures")
    return [str(name) for name in listed] if isinstance(listed, list) else []


def is_base_model(config: Config) -> bool:
    """Whether it was saved as `AutoModel` saves it, with no head."""
    return any(re.search("(?<!Head)Model$", name) for name in classes(config))


def for_task(spec: Spec, family: Family, config: Config) -> Spec:
    """`spec` is of the family's language model."""
    if spec.task == "next_token":
        config.require("is_causal", True)
    for name in classes(config):
        task = next((task for end, task in CLASSIFIERS.items() if name.endswith(end)), None)
        if task and task in family.classifiers:
            return _classifier(spec, family, config, task)
        if re.search(OTHER_HEADS, name):
            raise Error(
                f"config.json names the class {name[:80]}, whose head is not implemented. "
                "Use the model that it was tuned from."
            )
    return without_head(spec) if spec.task == "masked_token" and is_base_model(config) else spec


def without_head(spec: Spec) -> Spec:
    return replace(
        spec,
        task="none",
        tied=False,
        head_activation=None,
        logit_bias=False,
        logit_cap=None,
        output_scale=1.0,
    )


def _classifier(spec: Spec, family: Family, config: Config, task: Task) -> Spec:
    head, labels = family.classifiers[task], _labels(config)
    text = Config(config.section("text_config") or config.values)
    return replace(
        without_head(spec),
        task=task,
        labels=labels,
        padding=min(text.ids("pad_token_id"), default=None) if spec.causal else None,
        chances=_chances(config, labels) if task == "text_label" else "softmax",
        head_activation=head.activation,
        logit_bias=head.bias,
    )


def _labels(config: Config) -> tuple[str, ...]:
    names = config.section("id2label")
    count = len(names) or config.size("num_labels", 2)
    if count > MOST_LABELS:
        raise Error(f"config.json has {count:,} labels, and the limit is {MOST_LABELS:,}.")
    if names and names.keys() != set(map(str, range(count))):
        raise Error(f"In config.json, id2label must name each label from 0 to {count - 1}.")
    return tuple(str(names.get(str(n), f"LABEL_{n}")) for n in range(count))


def _chances(config: Config, labels: tuple[str, ...]) -> Literal["softmax", "sigmoid", "none"]:
    """As transformers' pipeline reads them."""
    problem = config.text("problem_type", "")
    if problem == "regression":
        return "none"
    return "sigmoid" if problem == "multi_label_classification" or len(labels) == 1 else "softmax"
