from typing import Annotated, Any

import typer

import exploded
from exploded.hosting import PRESETS, Preset, Source, in_units, is_built_in, on_disk, resolve, table
from exploded_app.commands.options import Json
from exploded_app.commands.terminal import say, say_json

COUNTS = ("parameters", "blocks", "width", "heads", "context")


def models(
    names: Annotated[
        list[str] | None,
        typer.Argument(help="Presets, Hugging Face ids or folders.", show_default="every preset"),
    ] = None,
    json: Json = False,
) -> None:
    """List the models, with their sizes and whether their weights are on this machine."""
    facts = [described(name) for name in names or PRESETS]
    if json:
        return say_json(facts)
    rows = [[each["id"], *(f"{each[count]:,}" for count in COUNTS), state(each)] for each in facts]
    say(table([["model", *COUNTS, "weights"], *rows], "<>>>>><"))


def described(name: str) -> dict[str, Any]:
    source = resolve(name)
    blueprint = exploded.describe(source)
    spec = blueprint.spec
    return {
        "id": name,
        "name": blueprint.name,
        "parameters": blueprint.parameters,
        "blocks": spec.blocks + spec.encoder_blocks,
        "width": spec.width,
        "heads": spec.heads,
        "context": spec.context,
        **weights(source),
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
