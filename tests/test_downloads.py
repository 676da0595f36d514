"""`fetch` against a server on this machine. No test here knows a real address."""

import hashlib
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pandas as pd
import pytest

import clusteralign as ca
from clusteralign.io import downloads

CONTENT = b"sample\tlabel\nP1\t1\n" * 100
SHA256 = hashlib.sha256(CONTENT).hexdigest()


class Files(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        if self.path == "/gone":
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(CONTENT)))
        self.end_headers()
        self.wfile.write({"/changed": CONTENT.upper(), "/cut": CONTENT[:50]}.get(self.path, CONTENT))

    def log_message(self, *args):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    """A server, a catalogue that names only its files, and an empty cache."""
    with HTTPServer(("127.0.0.1", 0), Files) as server:
        server.requests = []
        checksums = {"whole": SHA256, "md5": f"md5:{hashlib.md5(CONTENT).hexdigest()}", "unchecked": ""}
        checksums |= {"gone": SHA256, "changed": SHA256, "cut": ""}
        rows = {
            f"study/{name}": {"url": f"http://127.0.0.1:{server.server_port}/{name}", "checksum": checksum}
            for name, checksum in checksums.items()
        }
        monkeypatch.setattr(downloads, "catalogue", lambda: pd.DataFrame(rows).T)
        monkeypatch.setenv("CLUSTERALIGN_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.delenv("CLUSTERALIGN_DATA", raising=False)
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        yield server
        server.shutdown()
        thread.join()


@pytest.fixture
def provided(server, tmp_path, monkeypatch):
    folder = tmp_path / "provided"
    (folder / "study").mkdir(parents=True)
    monkeypatch.setenv("CLUSTERALIGN_DATA", str(folder))
    return folder


@pytest.mark.parametrize("name", ["whole", "md5", "unchecked"])
def test_a_file_is_downloaded_once_with_a_progress_bar(server, capsys, name):
    assert ca.datasets.fetch(f"study/{name}").read_bytes() == CONTENT
    assert "100%" in capsys.readouterr().err
    assert ca.datasets.fetch(f"study/{name}").read_bytes() == CONTENT
    assert server.requests == [f"/{name}"]


def test_a_damaged_copy_in_the_cache_is_replaced(server):
    ca.datasets.fetch("study/whole").write_bytes(b"damaged")
    assert ca.datasets.fetch("study/whole").read_bytes() == CONTENT


@pytest.mark.parametrize("name", ["gone", "changed", "cut"])
def test_a_failed_download_names_the_file_the_address_and_the_variable(server, tmp_path, name):
    address = f"http://127.0.0.1:{server.server_port}/{name}"
    with pytest.raises(ca.InputError, match=f"(?s)study/{name} from {address}.*CLUSTERALIGN_DATA"):
        ca.datasets.fetch(f"study/{name}")
    assert [path for path in tmp_path.rglob("*") if path.is_file()] == []


@pytest.mark.parametrize("name", ["whole", "md5", "unchecked"])
def test_a_provided_file_needs_no_server(server, provided, name):
    (provided / "study" / name).write_bytes(CONTENT)
    assert ca.datasets.fetch(f"study/{name}") == provided / "study" / name
    assert server.requests == []


def test_the_provided_folder_is_never_written_to(provided):
    assert ca.datasets.fetch("study/whole").read_bytes() == CONTENT
    assert list((provided / "study").iterdir()) == []


def test_a_provided_file_that_differs_is_refused_and_kept(provided):
    (provided / "study/whole").write_bytes(b"edited")
    with pytest.raises(ca.InputError, match="checksum differs"):
        ca.datasets.fetch("study/whole")
    assert (provided / "study/whole").read_bytes() == b"edited"


def test_a_mistyped_folder_is_named(server, tmp_path, monkeypatch):
    monkeypatch.setenv("CLUSTERALIGN_DATA", str(tmp_path / "dtaa"))
    with pytest.raises(ca.InputError, match="dtaa, which is not a folder"):
        ca.datasets.fetch("study/whole")
