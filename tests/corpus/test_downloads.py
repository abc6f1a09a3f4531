import hashlib
import logging
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from mln_bridging.corpus import Layer, downloads, read_corpus

TREES = "".join(
    f"{n}\t{form}\t_\tX\t_\t_\t{n - 1}\tdep\t_\t_\n"
    for sentence in ("A well dried .", "It lost the rope of hemp", "Both needed another")
    for n, form in enumerate(sentence.split(), 1)
)


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def do_GET(self):
        self.server.asked.append(self.path)
        self.server.clients.add(self.client_address)
        self.close_connection = bool(self.server.missing_bytes)
        if refusal := self.server.refusals.pop(len(self.server.asked), None):
            self.send_response(refusal[0])
            if refusal[1]:
                self.send_header("Retry-After", refusal[1])
            self.send_header("Content-Length", "0")
            self.end_headers()
            return
        body = self.server.bodies.get(self.path.rpartition("/")[2])
        if body is None:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Length", str(len(body) + self.server.missing_bytes))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(files, monkeypatch):
    """A server on loopback with a GUM and a GUMBridge of one document."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.bodies = {"well.conllu": TREES.encode(), "well.tsv": (files / "well.tsv").read_bytes()}
    server.asked, server.missing_bytes = [], 0
    server.clients, server.refusals = set(), {}  # By the number of the request, from 1.
    monkeypatch.setattr(downloads, "_BACKOFF_SECONDS", 0)
    monkeypatch.setenv("MLN_BRIDGING_MIRROR", f"http://127.0.0.1:{server.server_port}")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    for name, (file, body) in zip(("gum", "gumbridge"), server.bodies.items(), strict=True):
        table = files / f"{name}.checksums"
        table.write_text(f"split\tfile\tsha256\ndev\t{file}\t{hashlib.sha256(body).hexdigest()}\n")
        known = downloads.KNOWN[name]
        release = known.release._replace(checksums=table)
        monkeypatch.setitem(downloads.KNOWN, name, known._replace(release=release))
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


def test_a_corpus_and_its_trees_are_fetched_once(server, tmp_path, caplog, read):
    with caplog.at_level(logging.INFO, "mln_bridging"):
        for _ in range(2):
            assert Layer.TREES in read("gumbridge", downloads=tmp_path / "cache").document.layers
    assert [path.split("/", 4)[4] for path in server.asked] == [
        "data/dev/well.tsv",
        "dep/well.conllu",
    ]
    assert "CC BY 4.0" in caplog.text and "Lauren Levine" in caplog.text
    assert "Its repository states no licence" in caplog.text


@pytest.fixture
def three_files(server):
    """GUM with three documents."""
    table = downloads.KNOWN["gum"].release.checksums
    header, row = table.read_text().splitlines(keepends=True)
    table.write_text(header + "".join(row.replace("well", name) for name in "abc"))
    server.bodies = {f"{name}.conllu": TREES.encode() for name in "abc"}
    return server


def test_a_busy_server_is_asked_again_on_the_same_connection(three_files, tmp_path, monkeypatch):
    waits = []
    monkeypatch.setattr(time, "sleep", waits.append)
    three_files.refusals = {2: (429, "7"), 3: (503, None)}
    assert len(read_corpus("gum", downloads=tmp_path / "cache").documents) == 3
    assert (len(three_files.asked), len(three_files.clients), waits) == (5, 1, [7])


@pytest.mark.parametrize(
    ("refusals", "cause"),
    [
        (dict.fromkeys(range(2, 8), (429, None)), "answered 429"),
        ({2: (429, "3600")}, "a wait of 3600 s"),
    ],
)
def test_repeating_the_command_resumes(three_files, tmp_path, refusal, refusals, cause):
    three_files.refusals = refusals
    error = refusal("gum", downloads=tmp_path / "cache")
    assert cause in error.cause
    assert "1 of its 3 files are kept, and repeating the command resumes" in error.remedy
    three_files.asked.clear()
    assert len(read_corpus("gum", downloads=tmp_path / "cache").documents) == 3
    assert [path[-8:] for path in three_files.asked] == ["b.conllu", "c.conllu"]


def test_a_folder_with_nothing_to_read_hides_no_known_corpus(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "gum").mkdir()
    assert read_corpus("gum", downloads=tmp_path / "cache").documents


def test_a_damaged_copy_is_fetched_again(server, tmp_path):
    expected = read_corpus(["gum"], downloads=tmp_path / "cache")
    next((tmp_path / "cache").rglob("well.conllu")).write_text("damaged")
    assert read_corpus(["gum"], downloads=tmp_path / "cache") == expected


@pytest.mark.parametrize(
    ("mishap", "cause"),
    [
        (lambda server: server.bodies.update({"well.conllu": b"<html>"}), "wrong checksum"),
        (lambda server: server.bodies.clear(), "answered 404"),
        (lambda server: setattr(server, "missing_bytes", 10), "connection broke"),
        (lambda server: (server.shutdown(), server.server_close()), "cannot be reached"),
    ],
)
def test_a_broken_download_leaves_nothing(server, tmp_path, refusal, mishap, cause):
    mishap(server)
    error = refusal("gum", downloads=tmp_path / "cache")
    assert cause in error.cause and "pass their folder" in error.remedy
    assert [path for path in (tmp_path / "cache").rglob("*") if path.is_file()] == []


@pytest.mark.parametrize(("name", "folder"), [("gum", "data/gum"), ("gumbridge", "data/gumbridge")])
def test_the_checksums_are_those_of_the_release(shared, name, folder):
    lines = downloads.KNOWN[name].release.checksums.read_text().splitlines()[1:]
    rows = (line.split("\t") for line in lines)
    listed = {file: sha256 for split, file, sha256 in rows if split in downloads.KNOWN[name].splits}
    paths = shared(folder).rglob("GUM_*")
    assert listed == {path.name: hashlib.sha256(path.read_bytes()).hexdigest() for path in paths}
