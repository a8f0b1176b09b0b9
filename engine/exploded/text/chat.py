"""An instruct model's chat template, which turns messages into a prompt."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from exploded.basics.errors import Error
from exploded.text.library import LIBRARY, Refused

Messages = Sequence[Mapping[str, Any]]  # Each has a `role` and a `content`.

MARK = "\ue000"  # For private use, so no template writes it.


@dataclass(frozen=True)
class ChatTemplate:
    source: str
    special_tokens: Mapping[str, str]  # Such as `bos_token`, which a template may write.

    def render(self, chat: str | Messages) -> str:
        """Text is one message from the user. transformers runs the template in Jinja's sandbox."""
        try:
            rendered: str = LIBRARY.ask(
                "render",
                template=self.source,
                messages=_listed(chat),
                special_tokens=dict(self.special_tokens),
            )
        except Refused as cause:
            raise Error(
                f"The model's chat template failed: {cause}. Give it other messages, or run plain "
                "text without it."
            ) from None
        return rendered

    def around(self, chat: str | Messages) -> tuple[str, str]:
        """What the template writes before the last message's content, and after it."""
        *earlier, last = _listed(chat)
        before, _, after = self.render([*earlier, last | {"content": MARK}]).rpartition(MARK)
        return before, after


def _listed(chat: str | Messages) -> list[dict[str, Any]]:
    return [{"role": "user", "content": chat}] if isinstance(chat, str) else [*map(dict, chat)]
