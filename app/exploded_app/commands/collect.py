from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

import typer

import exploded
from exploded import Error, Model
from exploded.hosting import Sequences, destination, in_units, plural, save_collected, table
from exploded_app.commands import prompt
from exploded_app.commands.options import Device, DeviceName, ModelName
from exploded_app.commands.prompt_files import Column, Entry, prompts_in
from exploded_app.commands.terminal import note, progress, say


def collect(
    file: Annotated[
        Path,
        typer.Argument(help="The prompts: lines, .jsonl, .csv or .tsv. - is standard input."),
    ],
    names: Annotated[
        list[str],
        typer.Argument(help="Intermediates, such as blocks.6.resid_pre or 'blocks.*.mlp_out'."),
    ],
    save: Annotated[Path, typer.Option(help="The .npz or .safetensors file to write.")],
    model: ModelName = "gpt2",
    column: Column = None,
    position: Annotated[
        str | None,
        typer.Option(metavar="N", help="A token's position, or all.", show_default="the answer's"),
    ] = None,
    target: prompt.Target = None,
    chat: prompt.Chat = False,
    bos: prompt.Bos = None,
    device: Device = DeviceName.auto,
) -> None:
    """Run a file of prompts in shared passes, and save one array for each name.

    For example: exploded collect prompts.txt blocks.6.resid_pre --save out.npz
    """
    path, at, entries = destination(save), _position(position), list(prompts_in(file, column))
    loaded = exploded.load(model, device.value)
    given = list(_encoded(loaded, file, entries, target, bos, chat, at))
    with progress("Running", "token") as advance:
        arrays = loaded.collect(given, names, at, advance)
    save_collected(path, loaded, given, [entry.line for entry in entries], arrays)
    shapes = [[name, " x ".join(map(str, array.shape))] for name, array in arrays.items()]
    say(table([["name", "shape"], *shapes], "<<"))
    note(f"Saved {plural(len(given), 'prompt')} in {save} ({in_units(path.stat().st_size)}).")


def _position(text: str | None) -> int | Literal["all"] | None:
    if text is None or text == "all":
        return "all" if text else None
    try:
        return int(text)
    except ValueError:
        raise Error(f"--position takes a number such as -1, or all, not {text[:40]!r}.") from None


def _encoded(
    model: Model,
    file: Path,
    entries: list[Entry],
    target: str | None,
    bos: bool | None,
    chat: bool,
    at: int | str | None,
) -> Iterator[Sequences]:
    for line, text in entries:
        try:
            given = model.sequences(text, target, bos, chat)
            if isinstance(at, int) and not -max(given.lengths) <= at < max(given.lengths):
                tokens = plural(max(given.lengths), "token")
                raise Error(f"It has {tokens}, and so none at {at}. Choose another --position.")
        except Error as error:
            raise Error(f"{file}, line {line}: {error}") from None
        yield given
