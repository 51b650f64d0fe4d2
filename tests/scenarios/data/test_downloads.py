"""Downloads, from a server on this machine."""

import hashlib
import socket
import threading
import time
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from setups import stepgrad
from stepgrad.scenarios import UserError, load
from stepgrad.scenarios.data.datasets import downloads

CONTENT = b"species,mass\n" + b"".join(b"%c,%d\n" % (97 + n % 2, n % 99) for n in range(15_000))
FILE = downloads.Remote("penguins/penguins.csv", len(CONTENT), hashlib.sha256(CONTENT).hexdigest())


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"

    def setup(self):
        super().setup()
        self.server.connections += 1

    def do_GET(self):
        """`troubles` maps a request's number to its status and its Retry-After."""
        server = self.server
        server.asked.append(self.path)
        status, retry_after = server.troubles.get(len(server.asked), (server.status, None))
        self.close_connection = status == "drop" or len(server.content) < len(CONTENT)
        if status == "drop":
            return
        self.send_response(status)
        self.send_header("Content-Length", str(len(CONTENT)))
        if retry_after:
            self.send_header("Retry-After", retry_after)
        self.end_headers()
        self.wfile.write(server.content)

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.asked, server.content, server.status = [], CONTENT, 200
        server.connections, server.troubles, server.naps = 0, {}, []
        monkeypatch.setattr(time, "sleep", server.naps.append)
        monkeypatch.setattr(downloads, "HOST", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setattr(downloads, "remotes", lambda folder: [FILE])
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
        monkeypatch.delenv("STEPGRAD_DATA", raising=False)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def fetch():
    return downloads.fetch("penguins", "Credit.", lambda *_: None)["penguins.csv"]


def test_a_file_is_downloaded_once_with_progress_and_credit(server):
    seen = []
    settings = {"data": {"dataset": "penguins"}, "features.1.columns": ["mass"]}
    for _ in range(2):
        load("xor", settings=settings, progress=lambda *step: seen.append(step))
    assert server.asked == [f"/{downloads.ORIGINS['penguins']}/penguins.csv"]
    done = [done for what, done, _ in seen if what.startswith("Downloading") and "Gorman" in what]
    assert len(set(done)) > 2 and done == sorted(done) and done[-1] == len(CONTENT)


def test_a_damaged_copy_in_the_cache_is_replaced(server):
    fetch().write_text("damaged")
    assert fetch().read_bytes() == CONTENT and len(server.asked) == 2


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        ({"content": CONTENT[::-1]}, "does not match its published hash"),
        ({"content": CONTENT[:99]}, "(?s)the connection broke.*again later"),
        ({"status": 404}, "(?s)no longer has it.*unlikely to help"),
        ({"status": 403}, "(?s)the server refused.*unlikely to help"),
        ({"status": 503}, "(?s)the server is down.*again later"),
    ],
    ids=["altered", "cut short", "not found", "forbidden", "outage"],
)
def test_a_failed_download_leaves_nothing(server, tmp_path, fault, said):
    vars(server).update(fault)
    with pytest.raises(UserError, match=said):
        fetch()
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


@pytest.fixture
def six_files(monkeypatch):
    files = [FILE._replace(name=f"penguins/{name}.csv") for name in [*"abcde", "penguins"]]
    monkeypatch.setattr(downloads, "remotes", lambda folder: files)


def test_many_files_share_one_connection(server, six_files):
    fetch()
    assert (len(server.asked), server.connections) == (6, 1)


@pytest.mark.parametrize("as_date", [False, True])
def test_it_waits_as_long_as_the_server_asks(server, six_files, as_date):
    server.troubles = {3: (429, formatdate(time.time() + 31, usegmt=True) if as_date else "30")}
    assert fetch().read_bytes() == CONTENT
    assert sum(server.naps) == pytest.approx(30, abs=5 if as_date else 0.01)
    assert (len(server.asked), server.connections) == (7, 1)


def test_passing_troubles_are_tried_again(server, six_files):
    server.troubles = {1: ("drop", None), 3: (503, None), 4: (429, "soon"), 7: ("drop", None)}
    assert fetch().read_bytes() == CONTENT and len(server.asked) == 10


@pytest.mark.parametrize(
    ("trouble", "said"), [((429, "3600"), "60 minutes"), ((404, None), "no longer has it")]
)
def test_when_waiting_will_not_do_it_stops_at_once_and_a_rerun_resumes(
    server, six_files, trouble, said
):
    server.troubles = {5: trouble}
    with pytest.raises(UserError, match=f"(?s){said}.*4 of its 6 files.*a rerun resumes"):
        fetch()
    assert len(server.asked) == 5 and not server.naps
    fetch()
    assert [path.rpartition("/")[2] for path in server.asked[5:]] == ["e.csv", "penguins.csv"]


def test_offline_it_says_which_file_to_put_where(server, tmp_path, monkeypatch):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))  # ours, and not listening
        monkeypatch.setattr(downloads, "HOST", f"http://127.0.0.1:{closed.getsockname()[1]}")
        ran = stepgrad("train", "xor", "--set", "data.dataset=penguins")
    path = tmp_path / "stepgrad" / "data" / FILE.name
    assert ran.status == 2 and all(s in ran.err for s in (FILE.url, str(path), "STEPGRAD_DATA"))
    path.write_bytes(CONTENT)
    assert fetch() == path


def test_stepgrad_data_comes_first_and_is_checked(server, tmp_path, monkeypatch):
    own = tmp_path / "own" / FILE.name
    own.parent.mkdir(parents=True)
    own.write_bytes(CONTENT)
    monkeypatch.setenv("STEPGRAD_DATA", str(tmp_path / "own"))
    assert fetch() == own
    own.write_text("other")
    with pytest.raises(UserError, match="is not the published file"):
        fetch()
    assert not server.asked


@pytest.mark.parametrize("folder", downloads.ORIGINS)
def test_the_pinned_hashes_are_those_of_the_real_files(folder, real_data):
    root, files = real_data(folder).parent, downloads.remotes(folder)
    assert files
    for file in files:
        content = (root / file.name).read_bytes()
        assert (len(content), hashlib.sha256(content).hexdigest()) == (file.size, file.sha256)
