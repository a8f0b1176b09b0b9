"""The page, in a notebook's cell."""

from exploded_app.notebook.background import held, stop
from exploded_app.notebook.output import Cell, cell, show

__all__ = ["Cell", "cell", "held", "show", "stop"]
