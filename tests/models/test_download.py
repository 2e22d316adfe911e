import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from huggingface_hub import constants

from lifelog_models.catalogue import Source
from lifelog_models.errors import ModelError
from lifelog_models.install.download import NotServed, fetch

WEIGHTS = bytes(range(256)) * 1000
SOURCE = Source("maker/model", "abc", {"onnx/m.onnx": hashlib.sha256(WEIGHTS).hexdigest()})


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        hub = self.server
        hub.ranges.append(self.headers["Range"])
        if hub.refusal or f"/{hub.revision}/" not in self.path:
            return self.send_error(hub.refusal or 404)
        start = int(self.headers["Range"][6:-1]) if self.headers["Range"] and hub.resumes else 0
        self.send_response(206 if start else 200)
        self.send_header("Content-Length", len(hub.body) - start)
        self.end_headers()
        return self.wfile.write(hub.body[start : hub.cut_at])

    def log_message(self, *_):
        pass


@pytest.fixture
def hub(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), Hub) as server:
        vars(server).update(
            body=WEIGHTS, ranges=[], revision="abc", resumes=True, cut_at=None, refusal=None
        )
        template = (
            f"http://127.0.0.1:{server.server_port}/{{repo_id}}/resolve/{{revision}}/{{filename}}"
        )
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setenv("NO_PROXY", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("resumes", [True, False])
def test_a_broken_download_goes_on_where_it_stopped(tmp_path, hub, resumes):
    hub.cut_at, hub.resumes, seen = 100_000, resumes, []
    with pytest.raises(ModelError, match="resumes"):
        fetch(SOURCE, tmp_path, lambda *_: None)
    hub.cut_at = None
    for _ in range(2):
        fetch(SOURCE, tmp_path, lambda *step: seen.append(step))
    assert hub.ranges == [None, "bytes=100000-"]
    assert [file.read_bytes() for file in tmp_path.iterdir()] == [WEIGHTS]
    assert seen[-1] == ("maker/model/onnx/m.onnx", len(WEIGHTS), len(WEIGHTS))


def test_a_file_with_another_checksum_is_discarded(tmp_path, hub):
    hub.body = b"something else"
    with pytest.raises(ModelError, match="checksum"):
        fetch(SOURCE, tmp_path, lambda *_: None)
    assert not list(tmp_path.iterdir())


def test_a_mirror_of_the_main_branch_will_do(tmp_path, hub):
    hub.revision = "main"
    fetch(SOURCE, tmp_path, lambda *_: None)
    assert (tmp_path / "m.onnx").read_bytes() == WEIGHTS


def test_a_refusal_is_final(tmp_path, hub):
    hub.refusal = 403
    with pytest.raises(NotServed, match="maker/model"):
        fetch(SOURCE, tmp_path, lambda *_: None)
    assert len(hub.ranges) == 1
