"""An instruct model's chat template, which wraps a prompt as one message from the user."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import NoReturn

from exploded.errors import Error


@dataclass(frozen=True)
class ChatTemplate:
    source: str
    special_tokens: Mapping[str, str]  # Such as `bos_token`, which a template may write.

    def render(self, message: str) -> str:
        """A template comes from a stranger, and so runs in Jinja's sandbox."""
        from jinja2.sandbox import ImmutableSandboxedEnvironment

        jinja = ImmutableSandboxedEnvironment(
            trim_blocks=True, lstrip_blocks=True, extensions=["jinja2.ext.loopcontrols"]
        )
        jinja.filters["tojson"] = lambda value, **how: json.dumps(value, ensure_ascii=False, **how)
        try:
            return jinja.from_string(self.source).render(
                messages=[{"role": "user", "content": message}],
                add_generation_prompt=True,
                raise_exception=_refuse,
                strftime_now=datetime.now().strftime,
                **self.special_tokens,
            )
        except Exception as error:  # A template can raise anything.
            raise Error(f"The model's chat template failed: {error}. Run without it.") from None


def _refuse(message: str) -> NoReturn:
    raise ValueError(message)
