"""Fetch files from the Hugging Face hub or a mirror. Only this module opens a connection for models or data.

`hf_hub_download` checks no hash and deletes what it has when it fails, and `list_repo_tree` takes the token to
whichever host a page names. So the requests are made here, with the hub's own client and settings.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from time import sleep
from urllib.parse import quote

import httpx2
import msgspec
import tenacity
from huggingface_hub import constants, get_session, get_token, hf_hub_url
from huggingface_hub.errors import HFValidationError, OfflineModeIsEnabled
from msgspec import Struct

from sebench.errors import RunError
from sebench.models.hashes import Listing, matches
from sebench.progress import Advance, Progress

TRIES = 5
LONGEST_WAIT_SECONDS = 300  # the hub counts requests over five minutes


class _Large(Struct):
    oid: str


class _Listed(Struct):
    type: str
    path: str
    oid: str = ""
    size: int = 0
    lfs: _Large | None = None


@dataclass
class Repository:
    name: str
    revision: str
    kind: str  # "model" or "dataset"
    progress: Progress
    _told_of_limit: bool = False

    def listing(self) -> Listing:
        api = f"/api/{self.kind}s/"
        link = f"{api}{self.name}/tree/{quote(self.revision, safe='')}?recursive=true"
        asked, files = set(), Listing()
        while link:
            # A mirror passes on the upstream host's links. Only their paths are used, so the token stays with it.
            url = constants.ENDPOINT + api + link.partition(api)[2]
            if api not in link or url in asked:
                raise RunError(f"The hub sends the listing of {self.name} to {link.split('?')[0]}. Check HF_ENDPOINT.")
            asked.add(url)
            listed, link = self._trying(_page, url)
            files |= {file.path: ((file.lfs or file).oid, file.size) for file in listed if file.type == "file"}
        return files

    def download(self, path: str, expected: str, target: Path, advance: Advance) -> None:
        """`target` appears only whole and with the expected hash. The caller is `writing_to` its folder."""
        unfinished = target.with_name(f"{target.name}.partial")
        target.parent.mkdir(parents=True, exist_ok=True)
        # What an earlier run left may be damaged, so a resumed download gets a second try from nothing.
        for _ in range(2 if unfinished.exists() else 1):
            unfinished.touch()
            advance(unfinished.stat().st_size)
            while not self._trying(self._append_rest, path, unfinished, advance):
                pass
            if matches(unfinished, expected):
                unfinished.replace(target)
                return
            unfinished.unlink()
        raise RunError(f"{path} from {self.name} does not have the expected hash {expected[:12]}, so it was refused.")

    def _append_rest(self, path: str, unfinished: Path, advance: Advance) -> bool:
        """False if the connection was cut after some gain. That costs no try, so a poor line gets to the end."""
        url = hf_hub_url(self.name, path, repo_type=self.kind, revision=self.revision)
        held = unfinished.stat().st_size
        headers = _headers() | {"Accept-Encoding": "identity"} | ({"Range": f"bytes={held}-"} if held else {})
        try:
            # Large files lie on another host. The client drops the token on the way there.
            with get_session().stream("GET", url, headers=headers, timeout=constants.HF_HUB_DOWNLOAD_TIMEOUT) as reply:
                if reply.status_code == httpx2.codes.RANGE_NOT_SATISFIABLE:  # nothing is left to fetch
                    return True
                resumed = reply.raise_for_status().status_code == httpx2.codes.PARTIAL_CONTENT
                with unfinished.open("ab" if resumed else "wb") as file:
                    for chunk in reply.iter_bytes():
                        advance(file.write(chunk))
                        file.flush()
        except httpx2.TransportError:
            if unfinished.stat().st_size > held:
                return False
            raise
        return True

    def _trying[T](self, request: Callable[..., T], *arguments: object) -> T:
        """Try again while the fault may pass, then name its cause."""
        retry, stop = tenacity.retry_if_exception(_may_pass), tenacity.stop_after_attempt(TRIES)
        try:
            return tenacity.Retrying(sleep, stop, self._wait, retry, reraise=True)(request, *arguments)
        except httpx2.HTTPStatusError as error:
            cause = {
                401: "it is private, gated or absent, or HF_TOKEN is wrong",
                403: "a proxy may block it, or it needs an HF_TOKEN with access",
                404: f"revision {self.revision[:12]} or one of its files is not there",
                429: "too many requests. Wait five minutes, or set HF_TOKEN, which raises the limit",
            }.get(status := error.response.status_code, "the hub may be busy")
            problem = f"The hub answered {status} for {self.name}: {cause}."
        except httpx2.HTTPError as error:
            hub = httpx2.URL(constants.ENDPOINT).host or constants.ENDPOINT
            problem = f"The connection to {hub} failed while fetching {self.name} ({type(error).__name__})."
        except msgspec.DecodeError, httpx2.InvalidURL:  # such as a captive portal's page in place of a listing
            problem = f"The answer about {self.name} did not come from a hub. Check HF_ENDPOINT and any proxy."
        except HFValidationError:
            problem = f"{self.name} is not the name of a repository."
        except OfflineModeIsEnabled:
            problem = f"Cannot fetch {self.name} while HF_HUB_OFFLINE is set."
        raise RunError(problem)

    def _wait(self, state: tenacity.RetryCallState) -> float:
        error = state.outcome and state.outcome.exception()
        if not isinstance(error, httpx2.HTTPStatusError) or error.response.is_server_error:
            return 1
        if not self._told_of_limit:
            self._told_of_limit = True
            self.progress.note("Waiting for the hub's limit on requests to lift. HF_TOKEN raises that limit.")
        headers = error.response.headers
        stated = re.search(r"(?:^|\bt=)(\d+)", headers.get("Retry-After") or headers.get("RateLimit", ""))
        return min(int(stated[1]) + 1 if stated else 1 << (state.attempt_number - 1), LONGEST_WAIT_SECONDS)


def _page(url: str) -> tuple[list[_Listed], str]:
    """Its files, and the link to go on with."""
    page = get_session().get(url, headers=_headers(), timeout=constants.HF_HUB_DOWNLOAD_TIMEOUT, follow_redirects=False)
    if page.has_redirect_location:
        return [], page.headers["Location"]
    listed = msgspec.json.decode(page.raise_for_status().content, type=list[_Listed])
    return listed, page.links.get("next", {}).get("url", "")


def _headers() -> dict[str, str]:
    """The library's own headers would also report which tools are installed or running."""
    token = None if constants.HF_HUB_DISABLE_IMPLICIT_TOKEN else get_token()
    return {"User-Agent": "sebench"} | ({"Authorization": f"Bearer {token}"} if token else {})


def _may_pass(error: BaseException) -> bool:
    if isinstance(error, httpx2.HTTPStatusError):
        return error.response.is_server_error or error.response.status_code == httpx2.codes.TOO_MANY_REQUESTS
    return isinstance(error, httpx2.TransportError)
