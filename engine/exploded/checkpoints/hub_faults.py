"""What the hub's client raises, as a cause and a way out."""

import errno
from collections.abc import Iterator
from contextlib import contextmanager

from huggingface_hub import constants, errors

from exploded.basics.errors import Error, UnknownName
from exploded.checkpoints.hub_ids import split

# The base of every failure of the HTTP library that the client uses.
HTTP_ERROR: type[Exception] = errors.HTTPError  # type: ignore[attr-defined]
OTHER_DISK = "Make room there, or set HF_HOME to a folder on another disk."


@contextmanager
def explained(hub_id: str, file: str | None = None) -> Iterator[None]:
    """`file` is the one being transferred, once the hub has answered for it."""
    try:
        yield
    except (HTTP_ERROR, OSError, ValueError, RuntimeError) as error:
        # A download wraps the failure of its first request in one of these.
        wrapped = isinstance(error, errors.LocalEntryNotFoundError) or type(error) is ValueError
        raise _explanation(hub_id, file, (wrapped and error.__cause__) or error) from None


def unknown(hub_id: str) -> UnknownName:
    repository, revision = split(hub_id)
    if revision != "main":
        return UnknownName(
            f"Hugging Face has no branch, tag or commit {revision!r} of {repository}. Check the "
            "spelling, or run `hf auth login` if the model is private."
        )
    return UnknownName(
        f"There is no folder or public Hugging Face model {hub_id!r}. Check the spelling, or "
        "run `hf auth login` if it is private."
    )


def _explanation(hub_id: str, file: str | None, error: BaseException) -> Error:
    if isinstance(error, errors.GatedRepoError):
        return Error(
            f"{hub_id} is gated. Accept its licence at https://huggingface.co/{split(hub_id)[0]}, "
            "run `hf auth login`, and try again."
        )
    if isinstance(error, errors.RepositoryNotFoundError | errors.HFValidationError):
        return unknown(split(hub_id)[0])
    if isinstance(error, errors.RevisionNotFoundError):
        return unknown(hub_id)
    if isinstance(error, errors.HfHubHTTPError):
        status = error.response.status_code
        advice = {
            401: "It does not accept the saved token. Run `hf auth login` again.",
            403: "It, or a proxy on the way, refuses that model. Load a copy from a folder.",
            429: "That means too many requests. Wait a few minutes, or run `hf auth login`.",
        }.get(status, "Try again later, or load a copy from a folder.")
        return Error(f"Hugging Face answered {status} when asked for {hub_id}. {advice}")
    if isinstance(error, errors.OfflineModeIsEnabled):
        return Error(f"{hub_id} cannot be fetched while HF_HUB_OFFLINE is set. Unset that.")
    if isinstance(error, errors.FileMetadataError):
        return Error(
            f"Something other than Hugging Face answered for {hub_id}. Sign in to the network "
            "if it asks for that, or check the proxy and HF_ENDPOINT."
        )
    if isinstance(error, OSError) and error.errno and not isinstance(error, ConnectionError):
        full = error.errno in (errno.ENOSPC, errno.EDQUOT)
        return Error(
            f"{hub_id} could not be saved in {constants.HF_HUB_CACHE}: {error.strerror}. "
            + (OTHER_DISK if full else "Set HF_HOME to a folder that can be written to.")
        )
    if file:
        detail = str(error).partition("\n")[0].rstrip(".") or type(error).__name__
        return Error(
            f"The download of {file} from {hub_id} broke off ({detail}). "
            "Try again: the files that arrived whole are kept."
        )
    if isinstance(error, HTTP_ERROR | ConnectionError):
        return Error(
            f"There is no network connection to Hugging Face, so {hub_id} cannot be downloaded. "
            "Connect and try again. The model `tiny` needs no download."
        )
    return Error(f"{hub_id} could not be fetched ({error}). Load a copy from a folder.")
