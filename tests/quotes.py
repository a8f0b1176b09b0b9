"""Runs a page's Python, and holds the results that the page quotes to what that gives.

A quote is numbers, percentages and "texts". Each must be right to its last digit.

    run.top(2)  # " the" 8.5%, " now" 4.8%: a remark    A comment that starts with one
    It gives 8.5%<!-- run.top(1)[0].probability -->.    Prose, just before its expression
"""

import ast
import re
from dataclasses import astuple, is_dataclass

import numpy as np

FIGURE = re.compile(r'"[^"\n]*"|[-−]?\d+(?:,\d{3})*(?:\.\d+)?%?')
QUOTING = re.compile(rf"\s*# ((?:(?:{FIGURE.pattern})[ ,.]*)+)")
PIECE = re.compile(r"```python\n(?P<code>.*?)```|<!--(?P<expression>.*?)-->", re.S)
# A short quote would be found somewhere in any large array.
MOST = 50


def flattened(value):
    if is_dataclass(value):
        value = astuple(value)
    if isinstance(value, list | tuple) or np.ndim(value):
        return [leaf for each in value for leaf in flattened(each)]
    return [value]


def says(figure, value):
    if figure.startswith('"') or isinstance(value, str):
        return figure == f'"{value}"'
    number = figure.rstrip("%").replace(",", "").replace("−", "-")
    scale = 100 if figure.endswith("%") else 1
    # Half of the last digit, and a little for the order in which a processor adds.
    return abs(float(number) - scale * value) <= 0.55 * 10 ** -len(number.partition(".")[2])


def check(figures, value, source):
    """The figures must come in the value's own order. They need not be all of it."""
    values = flattened(value)
    assert len(values) <= MOST, f"{source} is too large to quote."
    rest = iter(values)
    right = figures and all(any(says(figure, each) for each in rest) for figure in figures)
    assert right, f"{source} gives {values}, and the manual says {figures}."


def run_code(code, names):
    """Gives the number of quotes checked."""
    lines, checked = code.encode().splitlines(), 0
    for statement in ast.parse(code).body:
        after = lines[statement.end_lineno - 1][statement.end_col_offset :].decode()
        source = ast.unparse(statement)
        if quote := QUOTING.match(after):
            check(FIGURE.findall(quote[1]), eval(source, names), source)
            checked += 1
        else:
            exec(source, names)
    return checked


def run_page(text, names):
    """Gives the number of quotes checked."""
    checked = 0
    for piece in PIECE.finditer(text):
        if piece["code"]:
            checked += run_code(piece["code"], names)
            continue
        values = flattened(eval(piece["expression"].strip(), names))
        before = FIGURE.findall(PIECE.sub("", text[: piece.start()]))
        check(before[-len(values) :], values, piece["expression"])
        checked += 1
    return checked
