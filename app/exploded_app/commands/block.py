from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer
from numpy.typing import NDArray

import exploded
from exploded import Error, Run
from exploded.hosting import in_units, path_of, plural, table
from exploded.hosting.checker import (
    INPUTS,
    LAYOUT,
    PREFIX,
    SPEC,
    STEPS,
    TOLERANCE,
    Comparison,
    Difference,
    compare,
    error_of,
    is_input_of,
    read_array,
    read_steps,
    rows_of,
    seeded_buffer,
    seeded_input,
    tokens_in_most,
    write_reference,
)
from exploded_app.commands.options import Device, DeviceName, Json, Only
from exploded_app.commands.terminal import note, progress, say, say_json

TOKENS = 8
HANDLE = "kernel"  # The page words this held edit as the kernel's.
DIFFERS = 3  # The exit status. An error gives 1, and a mistyped option 2.


def block(
    yours: Annotated[
        list[Path] | None,
        typer.Argument(help="Your kernel's steps to check: files, folders or an .npz."),
    ] = None,
    tokens: Annotated[
        int | None,
        typer.Option(
            min=1,
            max=SPEC.context,
            help="Rows of x.",
            show_default=f"as in your files, or {TOKENS}",
        ),
    ] = None,
    seed: Annotated[
        int | None, typer.Option(min=0, help="Of the test data.", show_default="0")
    ] = None,
    weights: Annotated[Path | None, typer.Option(help="Your buffer: .npy or raw float32.")] = None,
    x: Annotated[Path | None, typer.Option(help="Your input: .npy or raw float32.")] = None,
    causal: Annotated[
        bool, typer.Option("--causal", help="Mask later tokens, as GPT-2 does.")
    ] = False,
    out: Annotated[
        Path | None, typer.Option(help="Write the inputs and the reference steps to this folder.")
    ] = None,
    only: Only = None,
    raw: Annotated[bool, typer.Option("--raw", help="Write raw float32, for fread.")] = False,
    tolerance: Annotated[float, typer.Option(help="Absolute and relative.")] = TOLERANCE,
    json: Json = False,
    serve: Annotated[
        bool, typer.Option("--serve", help="Open the page on this data, at your first wrong cell.")
    ] = False,
    port: Annotated[int, typer.Option(min=0, max=65535, help="For --serve.")] = 8765,
    no_browser: Annotated[
        bool, typer.Option("--no-browser", help="Only print the address.")
    ] = False,
    device: Device = DeviceName.auto,
) -> None:
    """Check a GPU kernel for one GPT-2 block, step by step.

    Write test data and the reference: exploded block --out ref --raw

    Then find your kernel's first wrong step: exploded block mine/
    """
    if (only or raw) and not out:
        raise Error("--only and --raw say what --out writes. Add --out FOLDER.")
    if json and not yours:
        raise Error("--json prints a comparison. Name the files or the folder with your steps.")
    out = out and path_of(out)
    if out and out.resolve() in [(p if p.is_dir() else p.parent).resolve() for p in yours or []]:
        raise Error(f"{out} holds your steps. Write the reference to a folder of its own.")
    found, others = read_steps(yours or [])
    if others:
        note(f"Left out, since the block has no such step: {', '.join(others[:20])}.")
    beside = {name: found.pop(name) for name in INPUTS if name in found}
    if yours and not found:
        raise Error(
            f"There is no step in {', '.join(map(str, yours))}. Name each file after its step, "
            f"with .npy or .bin: {', '.join(STEPS)}, or output."
        )

    inputs = beside if seed is None else {}
    origins = dict.fromkeys(inputs, "beside your steps")
    for name, path in {"weights": weights, "x": x}.items():
        if path:
            inputs[name], origins[name] = read_array(path), str(path)
    if "weights" not in inputs:
        inputs["weights"] = seeded_buffer(seed or 0)
    if "x" not in inputs:
        inputs["x"] = seeded_input(seed or 0, tokens or tokens_in_most(found) or TOKENS)
    rows = rows_of(inputs["x"])
    if len(rows) < (tokens or 0):
        raise Error(f"x has {len(rows):,} rows, too few for --tokens {tokens}. Leave that out.")
    if out and x and len(rows[:tokens]) < len(rows) and is_input_of(out, x):
        raise Error(
            f"{x} would lose its rows past --tokens. Write the reference to another folder."
        )
    inputs = {"weights": inputs["weights"].ravel(), "x": rows[:tokens]}

    packed = exploded.packed_block(inputs["weights"], causal, device.value)
    data = ", ".join(f"{name}: {origins.get(name, f'seed {seed or 0}')}" for name in inputs)
    if not json:
        count = plural(len(inputs["x"]), "token")
        say(f"{count}, {'a' if causal else 'no'} causal mask, {data}.\n")
    agrees, view, held = True, None, None
    if out or yours:
        run = packed.run(inputs["x"])
        if out:
            write(out, run, inputs, only, raw, json)
        if yours:
            comparison = check(run, found, tolerance, json)
            agrees = bool(comparison)
            if serve and (step := comparison.earliest_doubt):
                view, held = view_of(step), {HANDLE: error_of(run, found, step.step)}
    elif not serve:
        say(layout())
    if serve:
        from exploded_app import launch  # The web stack is slow to import.

        model = packed.model(inputs["x"])
        launch.serve([model], "127.0.0.1", port, device.value, not no_browser, view=view, held=held)
    raise typer.Exit(0 if agrees else DIFFERS)


def view_of(step: Difference) -> dict[str, str]:
    """The fields of the address that traces the worst cell, coloured by the kernel's error."""
    name, worst = PREFIX + step.step, dict(zip(step.axes, step.worst, strict=True))
    head = worst.get("head", worst.get("kv_head"))
    return {
        "edits": f'add {name} held:"{HANDLE}"',
        "difference": "on",
        "part": step.step,
        "position": str(worst["token"]),
        **({} if head is None else {"head": str(head)}),
        "mode": "trace",
        "walk": f"{name}*{','.join(map(str, step.worst))}",
    }


def write(
    folder: Path,
    run: Run,
    inputs: Mapping[str, NDArray[Any]],
    only: list[str] | None,
    raw: bool,
    quietly: bool,
) -> None:
    with progress("Writing", "B") as advance:
        written = write_reference(folder, run, inputs, only, raw, advance)
    if not quietly:
        rows = [[str(folder / n), str(a.shape), in_units(a.bytes)] for n, a in written.items()]
        say(table(rows, "<<>"))
    stems = {Path(name).stem for name in written}
    if not only and (large := [name for name in run.names if name not in stems]):
        note(f"Left out for their size, unless --only names them: {', '.join(large)}.")


def check(run: Run, found: Mapping[str, NDArray[Any]], tolerance: float, json: bool) -> Comparison:
    with progress("Trying known mistakes", "variant") as advance:
        comparison = compare(run, found, tolerance, advance)
    if json:
        say_json({"agrees": bool(comparison), "first": comparison.first, **vars(comparison)})
    else:
        say(str(comparison))
    return comparison


def layout() -> str:
    rows = [
        [each.title, " x ".join(map(str, each.shape)), f"{each.offset:,}", f"{4 * each.offset:,}"]
        for each in LAYOUT
    ]
    return (
        table([["the buffer", "shape", "offset in floats", "in bytes"], *rows], "<<>>")
        + "\n\n--out FOLDER writes this data and the reference steps, and --serve shows them."
        + "\nTo check a kernel, name the files or the folder with its steps."
    )
