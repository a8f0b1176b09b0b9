"""The command line, the server, and `show` for notebooks."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from exploded_app.notebook import show as show
else:

    def __getattr__(name: str) -> object:
        """The server is slow to import, and most commands do without it."""
        if name != "show":
            raise AttributeError(f"module 'exploded_app' has no attribute {name!r}")
        from exploded_app.notebook import show

        return show


__all__ = ["show"]
