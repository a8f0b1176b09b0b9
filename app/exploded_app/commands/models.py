from typing import Annotated, Any

import typer

import exploded
from exploded.hosting import PRESETS, Preset, Source, in_units, is_built_in, on_disk, resolve, table
from exploded.hosting.description import Counting, NumberType
from exploded_app.commands.options import Json
from exploded_app.commands.terminal import say, say_json

COUNTS = ("parameters", "blocks", "width", "heads", "context")
MEMORY = (
    *("active_parameters", "number_type", "weight_bytes"),
    *("context_length", "batch_size", "kv_cache_bytes"),
)


def models(
    names: Annotated[
        list[str] | None,
        typer.Argument(help="Presets, Hugging Face ids or folders.", show_default="every preset"),
    ] = None,
    number_type: Annotated[
        NumberType | None, typer.Option(help="Count bytes as this.", show_default="float32")
    ] = None,
    context_length: Annotated[
        int | None, typer.Option(help="Tokens in the KV cache.", show_default="the model's context")
    ] = None,
    batch_size: Annotated[
        int | None, typer.Option(help="Texts in the KV cache.", show_default="1")
    ] = None,
    json: Json = False,
) -> None:
    """List the models, with their sizes and whether their weights are on this machine.

    With a number type, a context length or a batch size, list the memory that each would take.
    """
    texts = 1 if batch_size is None else batch_size
    counting = Counting(number_type or "float32", context_length, texts)
    facts = [described(name, counting) for name in names or PRESETS]
    if json:
        return say_json(facts)
    if number_type or context_length or batch_size:
        return say(memory_table(facts, counting))
    rows = [[each["id"], *(f"{each[count]:,}" for count in COUNTS), state(each)] for each in facts]
    say(table([["model", *COUNTS, "weights"], *rows], "<>>>>><"))


def memory_table(facts: list[dict[str, Any]], counting: Counting) -> str:
    heading = ["model", "parameters", "active", counting.number_type, "tokens", "KV cache"]
    rows = [
        [
            each["id"],
            f"{each['parameters']:,}",
            f"{each['active_parameters']:,}",
            in_units(each["weight_bytes"]),
            f"{each['batch_size']:,} x {each['context_length']:,}",
            in_units(each["kv_cache_bytes"]) if each["kv_cache_bytes"] else "none",
            f"over its context of {each['context']:,}"
            if each["context_length"] > each["context"]
            else "",
        ]
        for each in facts
    ]
    return table([[*heading, ""], *rows], "<>>>>><")


def described(name: str, counting: Counting) -> dict[str, Any]:
    source = resolve(name)
    blueprint = exploded.describe(source)
    spec, (counts, _) = blueprint.spec, blueprint.worked(counting)
    return {
        "id": name,
        "name": blueprint.name,
        "parameters": counts.parameters,
        "blocks": spec.blocks + spec.encoder_blocks,
        "width": spec.width,
        "heads": spec.heads,
        "context": spec.context,
        **weights(source),
        **{key: getattr(counts, key) for key in MEMORY},
    }


def weights(source: Source) -> dict[str, Any]:
    facts: dict[str, Any] = {"state": "ready", "folder": None, "bytes": None, "gated": False}
    if is_built_in(source):
        return facts
    if isinstance(source, Preset):
        state = "absent" if source.hub_id else "unpublished"
        facts |= {"state": state, "bytes": source.download_bytes, "gated": source.gated}
    if folder := on_disk(source):
        size = sum(file.stat().st_size for file in folder.weight_files())
        facts |= {"state": "ready", "folder": str(folder.path), "bytes": size}
    return facts


def state(facts: dict[str, Any]) -> str:
    if facts["state"] == "ready":
        return f"on disk, {in_units(facts['bytes'])}" if facts["folder"] else "built in"
    if facts["state"] == "unpublished":
        return "not published"
    size = f", {in_units(facts['bytes'])}" if facts["bytes"] else ""
    return f"to download{size}{', gated' if facts['gated'] else ''}"
