"""keys.json: how the owner's secrets lead to the database's key.

A passphrase, the keyring's secret and the recovery key each seal the same master key, and that
seals the database's key. So the database can be rewritten under a new key with no secret at hand.
"""

import base64
import re
import secrets
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.kdf.argon2 import Argon2id
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from lifelog.errors import LifelogError, Locked
from lifelog.sealing import new_key, seal, unseal, write_private

KEYRING_SERVICE = "lifelog"

Lock = Literal["passphrase", "keyring", "recovery"]


class _Json(BaseModel):
    model_config = ConfigDict(ser_json_bytes="hex", val_json_bytes="hex")


class Slot(_Json):
    """The master key under one secret. The costs are Argon2id's."""

    salt: bytes = Field(min_length=16)
    passes: int = Field(ge=1, le=100)
    kibibytes: int = Field(ge=32, le=2**22)
    sealed: bytes = b""

    @classmethod
    def make(cls, lock: Lock, secret: str, master: bytes) -> "Slot":
        # Only a passphrase can be guessed; the other secrets are random, and need no slowing.
        passes, kibibytes = (3, 2**17) if lock == "passphrase" else (1, 32)
        slot = cls(salt=secrets.token_bytes(16), passes=passes, kibibytes=kibibytes)
        slot.sealed = seal(slot._key(secret), master, "master")
        return slot

    def open(self, secret: str) -> bytes | None:
        try:
            return unseal(self._key(secret), self.sealed, "master")
        except InvalidTag:
            return None

    def _key(self, secret: str) -> bytes:
        costs = {"iterations": self.passes, "memory_cost": self.kibibytes}
        kdf = Argon2id(salt=self.salt, length=32, lanes=4, **costs)  # type: ignore[arg-type]
        # Systems type an accent as one character or as two.
        return kdf.derive(unicodedata.normalize("NFKC", secret).encode(errors="surrogateescape"))


class KeyFile(_Json):
    format: Literal[1] = 1
    vault: str  # Names the vault in the keyring, wherever its folder moves.
    slots: dict[Lock, Slot]
    database: str = Field(pattern=r"^vault-\d+\.duckdb$")
    sealed_key: bytes

    @classmethod
    def read(cls, path: Path) -> "KeyFile":
        try:
            return cls.model_validate_json(path.read_bytes())
        except ValidationError as error:
            if error.errors()[0]["loc"] == ("format",):
                raise LifelogError(f"A newer Lifelog wrote {path}. Update Lifelog.") from None
            raise LifelogError(f"{path} is damaged. Restore it from a copy.") from None

    def write(self, path: Path) -> None:
        write_private(path, self.model_dump_json(indent=1).encode())

    def database_key(self, secret: str | None) -> bytes:
        """`secret` is the passphrase or the recovery key; a keyring's vault needs neither."""
        typed = secret or ""
        attempts: dict[Lock, str] = {"recovery": _canonical(typed), "passphrase": typed}
        if "keyring" in self.slots:
            attempts["keyring"] = _read_keyring(self.vault) or ""
        for lock, attempt in attempts.items():
            if attempt and lock in self.slots and (master := self.slots[lock].open(attempt)):
                try:
                    return unseal(master, self.sealed_key, self.database)
                except InvalidTag:
                    raise LifelogError("keys.json is damaged. Restore it from a copy.") from None
        if "keyring" in self.slots:
            raise Locked(
                "The system keyring is locked, missing or no longer holds this vault's key. "
                "Unlock it, or give the recovery key as the passphrase."
            )
        if secret:
            raise Locked("The passphrase is wrong. Try again, or give the recovery key instead.")
        raise Locked("The vault is locked. Give its passphrase, or set LIFELOG_PASSPHRASE.")


@dataclass(frozen=True)
class NewKeys:
    file: KeyFile
    database_key: bytes
    recovery_key: str


def make_keys(passphrase: str | None) -> NewKeys:
    """Keys for a new vault, locked by the passphrase or else by the keyring."""
    vault, master, key, database = secrets.token_hex(8), new_key(), new_key(), "vault-1.duckdb"
    recovery = base64.b32encode(secrets.token_bytes(20)).decode()
    locks: dict[Lock, str] = {"recovery": recovery}
    if passphrase:
        locks["passphrase"] = passphrase
    else:
        locks["keyring"] = _store_in_keyring(vault)
    slots = {lock: Slot.make(lock, secret, master) for lock, secret in locks.items()}
    file = KeyFile(
        vault=vault, slots=slots, database=database, sealed_key=seal(master, key, database)
    )
    return NewKeys(file, key, "-".join(re.findall("....", recovery)))


def _canonical(recovery_key: str) -> str:
    """As it was made, however it was copied: base32 has no 0, 1 or 8, so those are O, I and B."""
    return re.sub(r"[\W_]", "", recovery_key).upper().translate(str.maketrans("018", "OIB"))


def _read_keyring(vault: str) -> str | None:
    import keyring

    try:
        return keyring.get_password(KEYRING_SERVICE, vault)
    except Exception:  # Each backend fails in its own way.
        return None


def _store_in_keyring(vault: str) -> str:
    import keyring

    secret = new_key().hex()
    with suppress(Exception):
        keyring.set_password(KEYRING_SERVICE, vault, secret)
    # The null backend takes a secret without complaint and keeps nothing.
    if _read_keyring(vault) != secret:
        raise Locked(
            "No system keyring can hold the new vault's key. "
            "Choose a passphrase, or set LIFELOG_PASSPHRASE."
        )
    return secret
