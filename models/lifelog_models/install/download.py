"""Checked downloads from the hub that resume where they stopped."""

from collections.abc import Callable
from http import HTTPStatus
from pathlib import Path, PurePosixPath

import httpx2
from huggingface_hub import hf_hub_url

from lifelog_models.catalogue import Source
from lifelog_models.errors import ModelError
from lifelog_models.inventory import sha256

# What is being done, then bytes done and bytes in all; both are 0 for a step of unknown length.
Progress = Callable[[str, int, int], None]

# A mirror may have to fetch a large file itself before it sends the first byte.
TIMEOUT = httpx2.Timeout(300, connect=20)
REFUSALS = (HTTPStatus.UNAUTHORIZED, HTTPStatus.FORBIDDEN, HTTPStatus.NOT_FOUND)


class NotServed(ModelError):
    """The hub answered, and its answer is no."""


def fetch(source: Source, folder: Path, progress: Progress) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for name, checksum in source.files.items():
        target = folder / PurePosixPath(name).name
        if target.exists() and sha256(target) == checksum:
            continue
        partial = target.with_name(target.name + ".part")
        label = f"{source.repository}/{name}"
        url = hf_hub_url(source.repository, name, revision=source.revision)
        status = _download(url, partial, label, progress)
        if status == HTTPStatus.NOT_FOUND:
            # Some mirrors hold only the main branch. The checksum still pins the file.
            status = _download(hf_hub_url(source.repository, name), partial, label, progress)
        if status in REFUSALS:
            raise NotServed(f"The hub does not serve {source.repository} (HTTP {status}).")
        if sha256(partial) != checksum:
            partial.unlink()
            raise ModelError(f"{label} does not match its checksum and was discarded.")
        partial.replace(target)


def _download(url: str, partial: Path, label: str, progress: Progress) -> int:
    # huggingface_hub's own download starts afresh in each process, hence this one.
    done = partial.stat().st_size if partial.exists() else 0
    headers = {"Accept-Encoding": "identity"} | ({"Range": f"bytes={done}-"} if done else {})
    try:
        with httpx2.stream(
            "GET", url, headers=headers, timeout=TIMEOUT, follow_redirects=True
        ) as reply:
            if reply.status_code in (*REFUSALS, HTTPStatus.REQUESTED_RANGE_NOT_SATISFIABLE):
                return reply.status_code
            reply.raise_for_status()
            if reply.status_code != HTTPStatus.PARTIAL_CONTENT:
                done = 0
            total = done + int(reply.headers.get("Content-Length", 0))
            with partial.open("ab" if done else "wb") as file:
                for block in reply.iter_bytes():
                    done += file.write(block)
                    progress(label, done, total)
            return reply.status_code
    except httpx2.HTTPError as error:
        raise ModelError(
            f"Downloading {label} failed ({type(error).__name__}); it resumes on the next try."
        ) from None
