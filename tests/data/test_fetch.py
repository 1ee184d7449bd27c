"""`bfd data`, against a small catalogue served on the loopback interface."""

import threading
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pytest

from bfd.cli.main import main
from bfd.data import jnu
from bfd.data.catalogue import Original
from bfd.files import sha256

NAMES = ["ib600_2.csv", "ob600_2.csv"]


@pytest.fixture
def site(tmp_path, monkeypatch):
    served, root, requests = tmp_path / "served", tmp_path / "root", []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            requests.append(self.path)

    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=served))
    url = f"http://127.0.0.1:{server.server_port}"
    served.mkdir()
    root.mkdir()
    originals = []
    for number, name in enumerate(NAMES):
        size = (served / name).write_text(f"{number}\n-1\n" * 5)
        originals.append(Original(name, size, sha256(served / name), f"{url}/{name}"))
    monkeypatch.setattr(jnu, "read_catalogue", lambda name: originals)
    monkeypatch.setenv("BFD_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.delenv("BFD_MIRROR", raising=False)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()

    def run(action, *options):
        return main(["data", action, "jnu", "--root", str(root), *options])

    yield SimpleNamespace(served=served, root=root, url=url, requests=requests, run=run)
    server.shutdown()
    server.server_close()


def test_fetch_gets_only_what_lacks(site, capsys):
    (site.root / "renamed.csv").write_bytes((site.served / NAMES[0]).read_bytes())
    assert site.run("check") == 1
    assert f"bfd data fetch jnu --root {site.root}" in capsys.readouterr().err
    assert [site.run("fetch"), site.run("fetch"), site.run("check")] == [0, 0, 0]
    assert site.requests == [f"/{NAMES[1]}"]


def test_mirror(site):
    site.served.rename(site.root.with_name("moved"))
    site.served.mkdir()
    site.root.with_name("moved").rename(site.served / "mirror")
    assert site.run("fetch", "--mirror", f"{site.url}/mirror/") == 0
    assert site.requests == [f"/mirror/{name}" for name in NAMES]


def test_a_users_file_is_never_overwritten(site):
    (site.root / NAMES[0]).write_text("my notes")
    assert site.run("fetch") == 0
    assert (site.root / NAMES[0]).read_text() == "my notes"
    assert sha256(site.root / "ib600_2.published.csv") == sha256(site.served / NAMES[0])


@pytest.mark.parametrize(("content", "message"), [("changed", "checksum"), (None, "404")])
def test_a_failed_download_leaves_nothing_and_stops_no_other(site, capsys, content, message):
    (site.served / NAMES[0]).unlink()
    if content:
        (site.served / NAMES[0]).write_text(content)
    assert site.run("fetch") == 1
    assert message in capsys.readouterr().err.splitlines()[-2]
    assert list(site.root.iterdir()) == [site.root / NAMES[1]]


def test_a_lost_connection_ends_the_download(site, capsys, monkeypatch):
    monkeypatch.setattr(SimpleHTTPRequestHandler, "do_GET", lambda handler: None)  # hangs up
    assert site.run("fetch") == 1
    assert capsys.readouterr().err.count("could not be downloaded") == 1
