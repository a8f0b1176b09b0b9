"""Who may use a server."""

import re
import secrets
import socket
from dataclasses import dataclass
from ipaddress import ip_address

import exploded

LOOPBACK = ("localhost", "127.0.0.1", "::1")


@dataclass(frozen=True)
class Access:
    token: str | None = None
    names: tuple[str, ...] = ()  # The hosts that it answers to, besides the loopback's.
    any_address: bool = False
    shared: bool = False  # Others than its owner can reach it.

    @classmethod
    def of(cls, host: str, address: str, token: str | None, allowed: list[str]) -> "Access":
        """For a server told to listen on `host`, which came to `address`."""
        if token is not None and not re.fullmatch(r"[\w.~-]+", token, re.ASCII):
            raise exploded.Error(
                "--token takes letters, digits and - _ . ~, since it goes in a link."
            )
        for name in allowed:
            if not re.fullmatch(r"[\w.-]+(:[0-9]+)?|\[[0-9a-fA-F:]+\](:[0-9]+)?", name, re.ASCII):
                raise exploded.Error(
                    f"--allow-host takes a name such as class.example, not {name!r}."
                )
        bound = ip_address(address)
        machine = socket.gethostname()
        own = (machine, f"{machine}.local") if bound.is_unspecified else (host,)
        names = tuple(map(host_name, (*allowed, *own)))
        shared = bool(allowed) or not bound.is_loopback
        token = token or (secrets.token_urlsafe(18) if shared else None)
        return cls(token, (*names, address), bound.is_unspecified, shared)

    def answers_to(self, host: str) -> bool:
        name = host_name(host)
        return name in LOOPBACK or name in self.names or (self.any_address and _is_address(name))

    def is_token(self, text: str | None) -> bool:
        return bool(
            self.token and text and secrets.compare_digest(text.encode(), self.token.encode())
        )


def token_in(pasted: str) -> str:
    """People paste the whole link, or the token with a space after it."""
    link = re.search(r"\btoken=([\w.~-]+)", pasted, re.ASCII)
    return link[1] if link else pasted.strip()


def host_name(host: str) -> str:
    return re.sub(r":[0-9]+$", "", host.lower()).strip("[]")


def _is_address(name: str) -> bool:
    try:
        ip_address(name)
    except ValueError:
        return False
    return True
