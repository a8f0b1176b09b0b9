"""Getting the weights of a server's models, with one download of each at a time."""

import sys
from threading import Lock

import exploded
from exploded.hosting import Device
from exploded_app.models.downloads import Download
from exploded_app.models.entry import Entry, NotReady


class Downloader:
    def __init__(self, device: Device, shared: bool) -> None:
        self.device, self.shared = device, shared
        self._lock = Lock()

    def start(self, entry: Entry) -> None:
        if entry.preset.hub_id is None:
            raise NotReady(f"{entry.preset.name} has no published weights to download.")
        with self._lock:
            if entry.download is None or not entry.download.running:
                entry.download = Download(lambda download: self._fetch(entry, download))

    def cancel(self, entry: Entry) -> None:
        if self.shared:
            raise exploded.Error("This server is shared, and others may be waiting for the model.")
        with self._lock:
            if entry.download:
                entry.download.cancel()
            entry.download = None

    def _fetch(self, entry: Entry, download: Download) -> None:
        try:
            exploded.download(entry.source, download.advance, self.device)
        except exploded.Error as error:
            print(error, file=sys.stderr)
            raise
