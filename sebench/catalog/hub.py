"""Fetch files from the Hugging Face hub. Only this module opens a connection for models or data.

`hf_hub_download` writes to a fresh temporary name and deletes it on failure, so a second run starts from nothing,
and it checks no hash. Its transport, `http_get`, is therefore called directly, on a partial file that is kept.
That gives ranges, five reconnections a second apart, waits on 429, and the user's endpoint, token and time-out.
"""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, cast

import httpx2
from huggingface_hub import HfApi, RepoFile, constants, hf_hub_url
from huggingface_hub.errors import HfHubHTTPError
from huggingface_hub.file_download import http_get
from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

from sebench.catalog import hashes
from sebench.errors import RunError
from sebench.progress import Advance

RANGE_NOT_SATISFIABLE = 416

# Each reconnection is logged as a warning; the one message that matters is ours.
logging.getLogger("huggingface_hub.file_download").setLevel(logging.ERROR)


class Repository(NamedTuple):
    name: str
    revision: str
    kind: str = "model"


def listing(repo: Repository) -> dict[str, tuple[str, int]]:
    """Each file's hash and size, as the hub states them."""
    with _explained(repo):
        tree = HfApi().list_repo_tree(repo.name, recursive=True, revision=repo.revision, repo_type=repo.kind)
        files = [entry for entry in tree if isinstance(entry, RepoFile)]
    return {file.path: (file.lfs.sha256 if file.lfs else file.blob_id, file.size) for file in files}


def download(repo: Repository, path: str, expected: str, target: Path, advance: Advance) -> None:
    """`target` appears only whole and with the expected hash. The caller holds a lock on its folder."""
    unfinished = target.with_name(f"{target.name}.partial")
    with _explained(repo):
        target.parent.mkdir(parents=True, exist_ok=True)
        # What an earlier run left may be damaged, so a resumed download gets a second try from nothing.
        for _ in range(2 if unfinished.exists() else 1):
            _append_rest(hf_hub_url(repo.name, path, repo_type=repo.kind, revision=repo.revision), unfinished, advance)
            if hashes.matches(unfinished, expected):
                unfinished.replace(target)
                return
            unfinished.unlink()
    raise RunError(f"{path} from {repo.name} does not have the expected hash {expected[:12]}, so it was refused.")


def _append_rest(url: str, unfinished: Path, advance: Advance) -> None:
    with unfinished.open("ab") as file:
        advance(held := file.tell())
        try:
            bar = cast(Any, partial(_Bar, advance))
            http_get(url, file, resume_size=held, headers=build_hf_headers(library_name="sebench"), tqdm_class=bar)
        except HfHubHTTPError as error:
            if error.response.status_code != RANGE_NOT_SATISFIABLE:  # which says that nothing is left to fetch
                raise


class _Bar:
    """What `http_get` takes for a tqdm bar."""

    def __init__(self, advance: Advance, **_options: object) -> None:
        self.update = advance

    def __enter__(self) -> "_Bar":
        return self

    def __exit__(self, *_error: object) -> None:
        pass


@contextmanager
def _explained(repo: Repository) -> Iterator[None]:
    try:
        yield
    except HfHubHTTPError as error:
        status = error.response.status_code
        cause = {
            401: "it is private, gated or absent, or HF_TOKEN is wrong",
            403: "a proxy may block it, or it needs an HF_TOKEN with access",
            404: f"revision {repo.revision[:12]} or one of its files is not there",
        }.get(status, "the hub may be busy")
        raise RunError(f"The hub answered {status} for {repo.name}: {cause}.") from None
    except httpx2.HTTPError as error:
        hub = httpx2.URL(constants.ENDPOINT).host
        raise RunError(f"The connection to {hub} failed while fetching {repo.name} ({type(error).__name__}).") from None
    except OSError as error:
        raise RunError(
            f"Cannot fetch {repo.name}: {error.strerror or str(error).splitlines()[0].rstrip('.')}."
        ) from None
