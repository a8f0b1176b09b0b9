"""A stand-in for Hugging Face's hub on loopback, which serves folders as repositories."""

import json
import os
import re
from hashlib import sha1
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Event, Thread
from urllib.parse import unquote

COMMIT = "0123456789abcdef0123456789abcdef01234567"


def commit_of(name):
    return sha1(name.encode()).hexdigest() if "@" in name else COMMIT


class MockHub:
    """`with MockHub({"owner/name": folder}) as hub:`, and start a process in `hub.env(home)`.

    A revision is listed as "owner/name@revision", and answers to `commit_of` that too.
    While `hub.flowing` is cleared, a file of weights stalls after its first half. With
    `hub.cuts_off` it ends there. With `hub.status`, that is the answer to everything.
    """

    def __init__(self, repositories, gated=()):
        self.repositories, self.gated = repositories, gated
        self.requests = []
        self.is_mirror = False  # One that does not say why a file is a 404.
        self.cuts_off, self.status = False, None
        self.flowing = Event()
        self.flowing.set()
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.server.hub = self
        self.url = f"http://127.0.0.1:{self.server.server_port}"

    def __enter__(self):
        Thread(target=self.server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.flowing.set()
        self.server.shutdown()
        self.server.server_close()

    def env(self, home):
        inherited = {name: value for name, value in os.environ.items() if name[:3] != "HF_"}
        return inherited | {"HF_ENDPOINT": self.url, "HF_HOME": str(home)}

    def serve_this_process(self, monkeypatch, cache):
        """The client reads its environment once, on import."""
        from huggingface_hub import constants

        template = self.url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "ENDPOINT", self.url)
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(cache))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)

    def downloaded(self):
        fetched = [path for method, path in self.requests if method == "GET"]
        return {path.split("/")[-1] for path in fetched if "/resolve/" in path}


class Handler(BaseHTTPRequestHandler):
    commit = COMMIT

    def do_HEAD(self):
        hub = self.server.hub
        hub.requests.append((self.command, self.path))
        if hub.status:
            return self.answer(hub.status, {})
        listing = re.match(r"/api/models/(.+)/tree/", self.path)
        if listing and listing[1] in hub.repositories and not hub.is_mirror:
            return self.list(Path(hub.repositories[listing[1]]))
        match = re.fullmatch(r"/(.+)/resolve/([^/]+)/([^/?]+)", self.path)
        if match and match[1] in hub.gated:
            return self.answer(401, {"X-Error-Code": "GatedRepo"})
        if not match or match[1] not in hub.repositories:
            return self.answer(404, {} if hub.is_mirror else {"X-Error-Code": "RepoNotFound"})
        revision = unquote(match[2])
        names = [name for name in hub.repositories if name.partition("@")[0] == match[1]]
        found = [n for n in names if revision in (n.partition("@")[2] or "main", commit_of(n))]
        if not found:
            return self.answer(404, {} if hub.is_mirror else {"X-Error-Code": "RevisionNotFound"})
        file, self.commit = Path(hub.repositories[found[0]]) / match[3], commit_of(found[0])
        if not file.is_file():
            return self.answer(404, {} if hub.is_mirror else {"X-Error-Code": "EntryNotFound"})
        size = file.stat().st_size
        etag = sha1(f"{file} {size}".encode()).hexdigest()
        self.answer(200, {"ETag": f'"{etag}"', "Content-Length": size})
        return file

    def do_GET(self):
        if file := self.do_HEAD():
            with file.open("rb") as source:
                try:
                    self.wfile.write(source.read(file.stat().st_size // 2))
                    if file.suffix == ".safetensors":
                        self.server.hub.flowing.wait(60)
                        if self.server.hub.cuts_off:
                            return
                    self.wfile.write(source.read())
                except ConnectionError:
                    pass  # The client cancelled.

    def list(self, folder):
        names = [file.relative_to(folder) for file in folder.rglob("*") if file.is_file()]
        files = [{"type": "file", "path": name.as_posix(), "size": 1, "oid": ""} for name in names]
        body = json.dumps(files).encode()
        self.answer(200, {"Content-Length": len(body)})
        self.wfile.write(body)

    def answer(self, status, headers):
        self.send_response(status)
        for name, value in {"X-Repo-Commit": self.commit, "Content-Length": 0, **headers}.items():
            self.send_header(name, str(value))
        self.end_headers()

    def log_message(self, *_):
        pass
