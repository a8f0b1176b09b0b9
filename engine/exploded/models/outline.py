"""A model or a run as a table of its parts, in text and in HTML."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from itertools import groupby, islice
from typing import Any

from exploded.basics.visible import visible
from exploded.basics.wording import table
from exploded.graph.counts import part_parameters
from exploded.graph.parts import Graph, Part, full_name

LEFT, RIGHT = "text-align:left;padding:1px 10px", "text-align:right;padding:1px 10px"
CHIP = "background:rgba(128,128,128,.16);color:inherit;border-radius:3px;padding:1px 3px"

Row = tuple[str, ...]


@dataclass(frozen=True)
class Outline:
    title: str
    facts: Sequence[tuple[str, Sequence[str]]]  # A label, and its items.
    columns: Row
    groups: Sequence[tuple[str, Sequence[Row]]]  # A heading, if it is a block, and its rows.

    def text(self) -> str:
        lines = [self.title, *(f"{label}: {'  '.join(items)}" for label, items in self.facts), ""]
        cells = [self.columns]
        for heading, rows in self.groups:
            cells += [(f"  {name}", *rest) for name, *rest in rows] if heading else rows
        align = "".join(">" if column == "parameters" else "<" for column in self.columns)
        aligned = iter(table(cells, align).split("\n"))
        lines.append(next(aligned))
        for heading, rows in self.groups:
            lines += [heading] if heading else []
            lines += islice(aligned, len(rows))
        return "\n".join(lines)

    def html(self) -> str:
        def line(row: Row, tag: str, indent: int = 0) -> str:
            styles = [RIGHT if column == "parameters" else LEFT for column in self.columns]
            if tag == "td":
                styles[0] += f";font-family:monospace;padding-left:{10 + indent}px"
            cells = zip(styles, map(_literal, row), strict=True)
            return f"<tr>{''.join(f'<{tag} style={s!r}>{cell}</{tag}>' for s, cell in cells)}</tr>"

        lines = [f"<p><b>{_literal(self.title)}</b></p>"]
        for label, items in self.facts:
            chips = " ".join(f"<code style={CHIP!r}>{_literal(item)}</code>" for item in items)
            lines.append(f"<p>{label}: {chips}</p>")
        lines.append(f"<table style='margin-left:0'><thead>{line(self.columns, 'th')}</thead>")
        for heading, rows in self.groups:
            if heading:
                span = len(self.columns)
                lines.append(f"<tr><th colspan='{span}' style={LEFT!r}>{heading}</th></tr>")
            lines += [line(row, "td", 16 if heading else 0) for row in rows]
        # The classes keep MathJax from reading a token such as `$`.
        return f"<div class='tex2jax_ignore mathjax_ignore'>{''.join(lines)}</table></div>"


class Outlined(ABC):
    """`print` and a notebook give the table. `repr` stays one line, for lists and tracebacks."""

    @abstractmethod
    def _brief(self) -> str: ...

    @abstractmethod
    def _outline(self) -> Outline: ...

    def __repr__(self) -> str:  # IPython would prefer a subclass's to `_repr_pretty_`.
        return self._brief()

    def __str__(self) -> str:
        return self._outline().text()

    def _repr_html_(self) -> str:
        return self._outline().html()

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        printer.text(str(self) if len(printer.stack) == 1 else repr(self))


def of_model(name: str, graph: Graph, where: str, context: int) -> Outline:
    parameters = part_parameters(graph)

    def row(part: Part, name: str) -> Row:
        sizes = [graph.sizes.get(axis) or _letter(part, axis) for axis in part.axes]
        count = parameters[part.name]
        tied = part.op.kind != "head_write" and graph.weights_of(part)
        return name, *shape_cells(part, sizes), f"{count:,}" if count else "tied" if tied else ""

    lengths = "T is the number of tokens"
    if any(part.on_source for part in graph.parts.values()):
        lengths = "S and T are the numbers of source and target tokens"
    return Outline(
        f"{visible_name(name)}: {sum(parameters.values()):,} parameters, {where}. "
        f"{lengths}, at most {context:,}.",
        [],
        ("part", "shape", "axes", "parameters"),
        [(h, [row(*each) for each in parts]) for h, parts in grouped(graph, list(graph.parts))],
    )


def visible_name(name: str) -> str:
    return " ".join(map(visible, name.split(" ")))


def grouped(graph: Graph, names: Sequence[str]) -> Iterator[tuple[str, list[tuple[Part, str]]]]:
    """The parts in order, with their short names. A stack's first block stands for them all."""
    parts = [graph.parts[name] for name in names]
    for (stack, outside), group in groupby(parts, lambda part: (part.stack, part.block is None)):
        own = list(group)
        if outside:
            yield "", [(part, part.name) for part in own]
            continue
        blocks, last = full_name(stack, None, "blocks"), own[-1].block
        first = [(part, part.label.name) for part in own if not part.block]
        yield f"{blocks}.N, for N from 0 to {last}" if last else f"{blocks}.0", first


def _letter(part: Part, axis: str) -> str:
    return "S" if part.on_source or axis == "source" else "T"


def shape_cells(part: Part, sizes: Sequence[int | str]) -> Row:
    return " × ".join(map(str, sizes)), ", ".join(part.axes)


def _literal(text: str) -> str:
    """In an element of its own, a `$` cannot pair with another to make a formula."""
    return escape(text).replace("$", "<span>$</span>")
