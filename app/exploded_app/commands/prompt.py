"""The prompt options that `run` and `generate` share, and the run that they ask for."""

import json
import re
import sys
from dataclasses import dataclass
from io import BytesIO, TextIOWrapper
from pathlib import Path
from typing import Annotated, Any

import typer

import exploded
from exploded import Error, Run
from exploded.hosting import Prompt, destination, in_units, path_of, plural, reading
from exploded_app.commands.terminal import note, progress

PANEL = "The prompt"
MOST_BYTES = 2**22


def _option(*names: str, **settings: Any) -> Any:
    return typer.Option(*names, rich_help_panel=PANEL, **settings)


Text = Annotated[
    str | None, typer.Argument(help="The prompt. Without it, --file or --ids: standard input.")
]
File = Annotated[Path | None, _option("--file", "-f", help="Read the prompt from a UTF-8 file.")]
Ids = Annotated[str | None, _option(metavar="1,2,3", help="Token ids, in place of text.")]
MessagesFile = Annotated[
    Path | None,
    _option(help="A chat in place of text: a JSON file with a list of roles and contents."),
]
Pair = Annotated[str | None, _option(help="A second sentence, for an encoder such as BERT.")]
Target = Annotated[str | None, _option(help="What an encoder-decoder's decoder reads.")]
TargetIds = Annotated[
    str | None, _option(metavar="1,2,3", help="The same as exact ids, with no start token added.")
]
Chat = Annotated[bool, _option("--chat", help="Wrap the text in the model's chat template.")]
Bos = Annotated[
    bool | None,
    _option(
        "--bos/--no-bos", help="Start with the BOS token.", show_default="as its tokenizer does"
    ),
]
Edits = Annotated[
    list[str] | None,
    _option(metavar="EDIT", help="Such as 'zero blocks.9.attn.z :,6', as in a link. Repeatable."),
]
Save = Annotated[
    Path | None, typer.Option(help="Write the intermediates to an .npz or .safetensors file.")
]


@dataclass(frozen=True)
class Request:
    """Read and checked before the model loads, which can take minutes."""

    prompt: Prompt
    target: str | list[int] | None
    bos: bool | None
    chat: bool
    edits: list[str]
    pair: str | None = None

    def run(self, name: str, device: str) -> Run:
        recipes = []
        if self.edits:
            from exploded_app.runs import edit_links  # Slow to import, and most runs have no edit.

            chat = self.chat or any(isinstance(each, dict) for each in self.prompt)
            recipes = edit_links.parse(self.edits, self.bos, chat, self.pair or None)
        model = exploded.load(name, device)
        given = model.sequences(self.prompt, self.target, self.bos, self.chat, self.pair)
        edits = edit_links.made(recipes, model, given) if recipes else []
        with progress("Running", "block") as advance:
            for done, run in enumerate(model.stream(given, edits)):
                advance(done, len(model.graph.blocks))
                if run.last_block is None:
                    break
        return run


def prompt_of(
    text: str | None, file: Path | None, ids: str | None, messages: Path | None = None
) -> Any:
    """Text, ids or messages."""
    if [text, file, ids, messages].count(None) < 3:
        raise Error("Give the prompt in one way: as text, with --file, --ids or --messages.")
    if ids is not None:
        return _ids("--ids", ids)
    if text is not None:
        return text
    if messages is not None:
        return _messages(messages)
    if file is None and sys.stdin.isatty():
        raise Error("There is no prompt. Give it in quotes, with --file, or on standard input.")
    return _read(file or Path("-"))


def target_of(text: str | None, ids: str | None) -> str | list[int] | None:
    if text is not None and ids is not None:
        raise Error("Give either --target or --target-ids.")
    return text if ids is None else _ids("--target-ids", ids)


def check_saving(path: Path | None, only: list[str] | None) -> None:
    if path:
        destination(path)
    elif only:
        raise Error("--only picks what --save writes. Add --save out.npz.")


def save(run: Run, path: Path | None, only: list[str] | None) -> None:
    if path:
        with progress("Saving", "B") as advance:
            count = len(run.save(path, only, advance))
        size = in_units(path_of(path).stat().st_size)
        note(f"Saved {plural(count, 'intermediate')} in {path} ({size}).")


def _ids(option: str, text: str) -> list[int]:
    words = text.strip().strip("[]()").replace(",", " ").split()
    for word in words:
        if not re.fullmatch("[0-9]{1,18}", word):
            raise Error(f"{word[:40]!r} is not a token id. Give {option} whole numbers: 464,3139.")
    return [int(word) for word in words]


def _messages(file: Path) -> list[Any]:
    """A list, or an object with one under `messages`, as in a data set or a request to an API."""
    try:
        found = json.loads(_read(file))
    except (ValueError, RecursionError) as error:
        raise Error(f"--messages cannot be read as JSON: {error}. Mend it there.") from None
    listed = found.get("messages") if isinstance(found, dict) else found
    if not (isinstance(listed, list) and all(isinstance(each, dict) for each in listed)):
        raise Error('--messages takes a list such as [{"role": "user", "content": "Hello"}].')
    for key in ("system", "tools", "documents") if isinstance(found, dict) else ():
        if found.get(key):
            raise Error(
                f"--messages has {key!r} beside its messages, and the prompt would lack it. Write "
                'it into a message with the role "system", or take it out.'
            )
    return listed


def _read(file: Path) -> str:
    if str(file) == "-":
        return _text("Standard input", sys.stdin.buffer.read(MOST_BYTES + 1))
    with reading(file), file.open("rb") as opened:
        return _text(str(file), opened.read(MOST_BYTES + 1))


def _text(where: str, data: bytes) -> str:
    """Without a byte-order mark or the editor's last line end, and with any others as \\n."""
    if len(data) > MOST_BYTES:
        raise Error(f"{where} has over {in_units(MOST_BYTES)}, too much for a prompt. Shorten it.")
    try:
        text = TextIOWrapper(BytesIO(data), "utf-8-sig").read()
    except UnicodeDecodeError:
        raise Error(f"{where} is not UTF-8 text. Save it as UTF-8.") from None
    if "\0" in text:
        raise Error(f"{where} has a NUL byte, as UTF-16 and binary files do. Save it as UTF-8.")
    return text.removesuffix("\n")
