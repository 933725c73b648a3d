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
from urllib.parse import quote

import httpx2
import msgspec
from huggingface_hub import constants, hf_hub_url
from huggingface_hub.errors import HfHubHTTPError, HFValidationError
from huggingface_hub.file_download import http_get
from huggingface_hub.utils import build_hf_headers, hf_raise_for_status, http_backoff  # type: ignore[attr-defined]
from msgspec import Struct
from tenacity import retry, retry_if_exception, stop_after_attempt, wait_fixed

from sebench.errors import RunError
from sebench.models import hashes
from sebench.progress import Advance

RANGE_NOT_SATISFIABLE = 416

# A cut loses the chunk being read, and at the usual 10 MB a slow or flaky line would never get further.
constants.DOWNLOAD_CHUNK_SIZE = 2**16
# Each reconnection is logged as a warning; the one message that matters is ours.
logging.getLogger("huggingface_hub.file_download").setLevel(logging.ERROR)


class Repository(NamedTuple):
    name: str
    revision: str
    kind: str = "model"


class _Large(Struct):
    oid: str


class _Listed(Struct):
    type: str
    path: str
    oid: str = ""
    size: int = 0
    lfs: _Large | None = None


def _server_fault(error: BaseException) -> bool:
    return isinstance(error, HfHubHTTPError) and error.response.is_server_error


def listing(repo: Repository) -> dict[str, tuple[str, int]]:
    """Each file's hash and size, as the hub states them."""
    # `HfApi.list_repo_tree` asks the same with no time-out, and takes 23 s to give up where there is no network.
    url = f"{constants.ENDPOINT}/api/{repo.kind}s/{repo.name}/tree/{quote(repo.revision, safe='')}?recursive=true"
    entries, timeout = [], constants.HF_HUB_DOWNLOAD_TIMEOUT
    with _explained(repo):
        while url:
            page = http_backoff("GET", url, headers=_headers(), timeout=timeout, retry_on_exceptions=())
            hf_raise_for_status(page)
            entries += msgspec.json.decode(page.content, type=list[_Listed])
            url = page.links.get("next", {}).get("url", "")
    return {file.path: ((file.lfs or file).oid, file.size) for file in entries if file.type == "file"}


def _headers() -> dict[str, str]:
    return build_hf_headers(library_name="sebench")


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


# Among thousands of files a few meet a 5xx, which `http_get` does not try again.
@retry(retry=retry_if_exception(_server_fault), stop=stop_after_attempt(3), wait=wait_fixed(1), reraise=True)
def _append_rest(url: str, unfinished: Path, advance: Advance) -> None:
    with unfinished.open("ab") as file:
        advance(held := file.tell())
        try:
            bar = cast(Any, partial(_Bar, advance))
            http_get(url, file, resume_size=held, headers=_headers(), tqdm_class=bar)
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
    except HFValidationError:
        raise RunError(f"{repo.name} is not the name of a repository.") from None
    except httpx2.HTTPError as error:
        hub = httpx2.URL(constants.ENDPOINT).host
        raise RunError(f"The connection to {hub} failed while fetching {repo.name} ({type(error).__name__}).") from None
    except OSError as error:
        raise RunError(
            f"Cannot fetch {repo.name}: {error.strerror or str(error).splitlines()[0].rstrip('.')}."
        ) from None
    except msgspec.DecodeError:  # such as a captive portal's page in place of a listing
        raise RunError(
            f"The answer about {repo.name} did not come from a hub. Check HF_ENDPOINT and any proxy."
        ) from None
