"""Lays out the first format's fixture as the folder of a vault that no later version has opened."""

import hmac
import tarfile

from benchmarks.support.basics import PASSPHRASE
from lifelog.crypto.stream import UnsealingReader
from lifelog.home import Home
from lifelog.vault.storage.keys import KeyFile
from tests.formats.make import FOLDER


def first_format_folder(folder):
    (home := Home(folder, folder.parent)).create()
    with (FOLDER / "1.lifelog").open("rb") as file:
        file.readline()
        home.keys.write_bytes(file.readline())
        key = hmac.digest(KeyFile.read(home.keys).database_key(PASSPHRASE), b"backup", "sha256")
        with tarfile.open(fileobj=UnsealingReader(file, key), mode="r|") as archive:
            for member in archive:
                (path := folder / member.name).parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(archive.extractfile(member).read())
    return home
