"""llama.cpp's own server, with the tiny language model."""

import shutil
import socket
import subprocess
import urllib.request
from contextlib import suppress

import pytest

from benchmarks.support.basics import eventually
from benchmarks.support.servers import running
from lifelog_models.endpoint import Endpoint
from lifelog_models.errors import BadInput, Unavailable
from lifelog_models.models import Models
from lifelog_models.server.discovery import find_offers, try_out
from lifelog_models.types import Prompt, Role
from tests.support.making import picture

pytestmark = pytest.mark.skipif(
    not shutil.which("llama-server"), reason="llama-server is not on the path"
)


def is_up(url):
    with suppress(OSError):
        return urllib.request.build_opener(urllib.request.ProxyHandler({})).open(url).status == 200


def test_it_sees_pictures_takes_examples_streams_and_is_missed_when_gone(inventory):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    parts, url = inventory.locate(Role.LANGUAGE).parts, f"http://127.0.0.1:{port}"
    files = ["--model", parts["model"], "--mmproj", parts["projector"]]
    command = [
        "llama-server",
        *files,
        "--host",
        "127.0.0.1",
        "--port",
        str(port),
        "--ctx-size",
        "1024",
    ]
    models, drafts = Models(inventory, endpoint=Endpoint(f"{url}/v1", "tiny")), []
    with running(command, stdout=subprocess.DEVNULL):
        eventually(lambda: is_up(f"{url}/health"))
        seen = Prompt("", "What colour is this picture?", (picture("red"),), max_tokens=16)
        assert "red" in models.complete(seen, drafts.append).lower()
        assert len(set(drafts)) > 2
        assert models.complete(Prompt("Be brief.", "Is 4 even?", (), (("Is 2?", "Yes."),), 4))
        (offer,) = find_offers([port])
        with pytest.raises(Unavailable, match=r"llama-server gives .* 1024 tokens"):
            try_out(Endpoint(offer.url, offer.model))
        with pytest.raises(BadInput):
            models.complete(Prompt("", "word " * 3000))
    with pytest.raises(Unavailable, match="does not answer"):
        models.complete(seen)
