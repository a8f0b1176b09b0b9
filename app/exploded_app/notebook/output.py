"""A run as a notebook's output: the live page, or the offline one."""

import os
import sys
from dataclasses import dataclass, field
from urllib.parse import urlencode

from exploded import Error, Run
from exploded.hosting import check_whole, index_in
from exploded_app.lesson.export import page_of
from exploded_app.notebook import background
from exploded_app.page_files import TEMPLATES
from exploded_app.runs.handover import check

# Where these are set, the kernel's machine is not the browser's.
ELSEWHERE = {
    "COLAB_RELEASE_TAG": "on Colab",
    "KAGGLE_KERNEL_RUN_TYPE": "on Kaggle",
    "DATABRICKS_RUNTIME_VERSION": "on Databricks",
    "JUPYTERHUB_USER": "on a JupyterHub",
    "SSH_CONNECTION": "behind SSH",
}
MOST_UNASKED = 40 * 10**6  # Bytes.


@dataclass(frozen=True)
class Cell:
    url: str | None  # Of the live page, with its token.
    html: str = field(repr=False)

    def _repr_html_(self) -> str:
        return self.html

    def __repr__(self) -> str:
        return f"exploded is at {self.url}" if self.url else "exploded's offline page, in HTML"


def show(
    run: Run,
    part: str | None = None,
    *,
    head: int | None = None,
    position: int | None = None,
    height: int = 760,
    offline: bool | None = None,
) -> None:
    """Put the page in this cell, on this run with its edits. Outside a notebook, print its link.

    It opens on `part`, such as `blocks.5.attn.pattern`. The page is live unless the kernel is
    known to be on another machine than the browser, and `offline` overrules that. An offline page
    puts megabytes into the notebook, and works wherever that is opened.
    """
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    if shell is not None and hasattr(shell, "kernel"):
        shown = cell(run, part, head=head, position=position, height=height, offline=offline)
        sys.modules["IPython"].display.display(shown)
    elif offline:
        raise Error("There is no cell to hold an offline page. Write one with `exploded export`.")
    else:
        shown = cell(run, part, head=head, position=position, offline=False)
        print(f"{shown} for as long as this Python runs.")


def cell(
    run: Run,
    part: str | None = None,
    *,
    head: int | None = None,
    position: int | None = None,
    height: int = 760,
    offline: bool | None = None,
) -> Cell:
    """What `show` displays, for a layout of your own, or for a notebook that is not Jupyter."""
    check(run)
    check_whole("`height`", height, 100)
    view = _view(run, part, head, position)
    where = next((place for name, place in ELSEWHERE.items() if name in os.environ), None)
    frame = TEMPLATES.get_template("cell.html").render
    if offline or (offline is None and where):
        page = page_of(run, urlencode(view))
        size = len(page.encode())
        if not offline and size > MOST_UNASKED:
            raise Error(
                f"The kernel is {where}, so the page would be offline, and add {size / 1e6:,.0f} "
                "MB to the notebook. Pass offline=True to allow that, or show a shorter run."
            )
        return Cell(None, frame(inside=page, height=height, size=size, where=not offline and where))
    server = background.server(run.model)
    url = server.link(run, view)
    knock = TEMPLATES.get_template("knock.html")
    inside = knock.render(url=url, port=server.port, door=background.DOOR)
    return Cell(url, frame(inside=inside, height=height, url=url))


def _view(run: Run, name: str | None, head: int | None, position: int | None) -> dict[str, str]:
    """The fields of the address. The page selects a part by its tower, block and short name."""
    view: dict[str, object] = {}
    tokens = run.ids
    if name is not None:
        part = run.part(name)
        view = {"tower": part.stack, "block": part.block, "part": part.label.name}
        tokens = run.source_ids if part.stack == "encoder" else tokens
    if head is not None:
        view["head"] = index_in(head, run.model.spec.heads, "the heads")
    if position is not None:
        view["position"] = index_in(position, len(tokens), "the prompt")
    return {key: str(value) for key, value in view.items() if value is not None}
