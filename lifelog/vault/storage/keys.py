"""keys.json: how the owner's secrets lead to the database's key.

The passphrase, the keyring's secret and the recovery key each stand for a private key, and the
database's key is sealed to their public keys. So the database can be rewritten under a new key with
no secret at hand, and a secret that was replaced opens nothing that is written later.
"""

import base64
import hashlib
import json
import re
import secrets
import unicodedata
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives import hpke
from cryptography.hazmat.primitives.asymmetric.x25519 import X25519PrivateKey, X25519PublicKey
from cryptography.hazmat.primitives.kdf.argon2 import Argon2id
from pydantic import BaseModel, ConfigDict, Field

from lifelog.crypto.sealing import new_key
from lifelog.domain.problems import Remedy
from lifelog.errors import Damaged, LifelogError, Locked

KEYRING_SERVICE = "lifelog"
FORMAT = 2
RESTORE = "Put a copy of it in its place, or restore a backup."

SUITE = hpke.Suite(hpke.KEM.X25519, hpke.KDF.HKDF_SHA256, hpke.AEAD.AES_256_GCM)
Lock = Literal["passphrase", "keyring", "recovery"]


class _Json(BaseModel):
    model_config = ConfigDict(ser_json_bytes="hex", val_json_bytes="hex")


class Slot(_Json):
    """The database's key under one secret. The costs are Argon2id's."""

    salt: bytes = Field(min_length=16)
    passes: int = Field(ge=1, le=100)
    kibibytes: int = Field(ge=32, le=2**22)
    public: bytes = b""
    sealed: bytes = b""

    @classmethod
    def make(cls, lock: Lock, secret: str) -> "Slot":
        # Only a passphrase can be guessed; the other secrets are random, and need no slowing.
        passes, kibibytes = (3, 2**17) if lock == "passphrase" else (1, 32)
        slot = cls(salt=secrets.token_bytes(16), passes=passes, kibibytes=kibibytes)
        slot.public = slot.private_key(secret).public_key().public_bytes_raw()
        return slot

    def private_key(self, secret: str) -> X25519PrivateKey:
        costs = {"iterations": self.passes, "memory_cost": self.kibibytes}
        kdf = Argon2id(salt=self.salt, length=32, lanes=4, **costs)  # type: ignore[arg-type]
        # Systems type an accent as one character or as two.
        typed = unicodedata.normalize("NFKC", secret).encode(errors="surrogateescape")
        return X25519PrivateKey.from_private_bytes(kdf.derive(typed))


class KeyFile(_Json):
    """From format 2 on the file has a checksum, which tells damage from a wrong secret."""

    format: int = FORMAT
    identity: str  # Stays with the vault through key changes, backups and restores.
    vault: str  # Names the vault in the keyring, wherever its folder moves.
    slots: dict[Lock, Slot]
    database: str = Field(pattern=r"^vault-\d+\.duckdb$")

    @classmethod
    def parse(cls, text: bytes, path: Path) -> "KeyFile":
        with suppress(ValueError, LookupError, TypeError, AttributeError):
            fields = json.loads(text)
            checksum = fields.pop("checksum", None)
            if fields["format"] == 1 and not checksum:
                public = fields["slots"]["recovery"]["public"]
                fields["identity"] = hashlib.sha256(public.encode()).hexdigest()[:16]
            elif checksum != _checksum(fields):
                raise ValueError
            if fields["format"] > FORMAT:
                raise LifelogError(f"A newer Lifelog wrote {path}. Update Lifelog.")
            return cls.model_validate_json(json.dumps(fields))
        raise Damaged(f"{path} is damaged. {RESTORE}")

    @classmethod
    def read(cls, path: Path) -> "KeyFile":
        return cls.parse(path.read_bytes(), path)

    def encode(self) -> bytes:
        fields = self.model_dump(mode="json") | {"format": FORMAT}
        return json.dumps(fields | {"checksum": _checksum(fields)}, indent=1).encode()

    @property
    def next_database(self) -> str:
        return f"vault-{int(re.findall('[0-9]+', self.database)[0]) + 1}.duckdb"

    def sealing(self, database: str, key: bytes) -> "KeyFile":
        """Return a key file with the same secrets, for another database."""
        file = self.model_copy(update={"format": FORMAT, "database": database}, deep=True)
        for slot in file.slots.values():
            public = X25519PublicKey.from_public_bytes(slot.public)
            slot.sealed = SUITE.encrypt(key, public, file._label())
        return file

    def locked_by(self, passphrase: str | None) -> "KeyFile":
        """Return a key file for the passphrase or keyring and the recovery key.

        Seal it afterwards.
        """
        # A new name, so that the keyring's present secret stays until the new file is written.
        vault = secrets.token_hex(8)
        lock: Lock = "passphrase" if passphrase else "keyring"
        slots: dict[Lock, Slot] = {"recovery": self.slots["recovery"]}
        slots[lock] = Slot.make(lock, passphrase or _store_in_keyring(vault))
        return self.model_copy(update={"vault": vault, "slots": slots})

    def with_recovery_key(self, key: str) -> "KeyFile":
        """Replace the recovery key by one from `random_recovery_key`. Seal it afterwards."""
        if not re.fullmatch("[A-Z2-7]{32}", _canonical(key)):
            raise LifelogError("That is no recovery key.")
        slots = self.slots | {"recovery": Slot.make("recovery", _canonical(key))}
        return self.model_copy(update={"slots": slots})

    def portable(self) -> "KeyFile":
        """Return the key file without this machine's keyring."""
        slots = {lock: slot for lock, slot in self.slots.items() if lock != "keyring"}
        return self.model_copy(update={"vault": secrets.token_hex(8), "slots": slots})

    def leave_keyring(self) -> None:
        if "keyring" in self.slots:
            import keyring

            with suppress(Exception):  # By now the secret opens nothing.
                keyring.delete_password(KEYRING_SERVICE, self.vault)

    def _label(self) -> bytes:
        """Return the seal's label. It has every public key, so that nobody can add their own."""
        publics = (f"{lock} {self.slots[lock].public.hex()}" for lock in sorted(self.slots))
        return " ".join((self.database, *publics)).encode()

    def database_key(self, secret: str | None) -> bytes:
        """`secret` is the passphrase or the recovery key; a keyring's vault needs neither."""
        typed = secret or ""
        attempts: dict[Lock, str] = {"recovery": _canonical(typed), "passphrase": typed}
        if "keyring" in self.slots:
            attempts["keyring"] = _read_keyring(self.vault) or ""
        for lock, attempt in attempts.items():
            slot = self.slots.get(lock)
            private = slot.private_key(attempt) if slot and attempt else None
            if slot and private and private.public_key().public_bytes_raw() == slot.public:
                try:
                    return SUITE.decrypt(slot.sealed, private, self._label())
                except InvalidTag:
                    raise Damaged(f"keys.json is damaged. {RESTORE}") from None
        if "keyring" in self.slots:
            raise Locked(
                "The system keyring is locked, missing or no longer holds this vault's key. "
                "Unlock it, or give the recovery key as the passphrase."
            )
        if "passphrase" not in self.slots:
            raise Locked("Only the recovery key opens this. Give it as the passphrase.")
        if secret:
            raise Locked("The passphrase is wrong. Try again, or give the recovery key instead.")
        raise Locked("The vault is locked.", Remedy.GIVE_PASSPHRASE)


@dataclass(frozen=True)
class NewKeys:
    file: KeyFile
    database_key: bytes
    recovery_key: str


def make_keys(passphrase: str | None) -> NewKeys:
    """Keys for a new vault, locked by the passphrase or else by the keyring."""
    key, recovery_key = new_key(), random_recovery_key()
    blank = KeyFile(identity=secrets.token_hex(8), vault="", slots={}, database="vault-1.duckdb")
    file = blank.with_recovery_key(recovery_key).locked_by(passphrase)
    return NewKeys(file.sealing(file.database, key), key, recovery_key)


def random_recovery_key() -> str:
    return "-".join(re.findall("....", base64.b32encode(secrets.token_bytes(20)).decode()))


def _checksum(fields: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(fields, sort_keys=True).encode()).hexdigest()


def _canonical(recovery_key: str) -> str:
    """Return a recovery key as it was made. Base32 has no 0, 1 or 8, so those are O, I and B."""
    return re.sub(r"[\W_]", "", recovery_key).upper().translate(str.maketrans("018", "OIB"))


def keyring_works() -> bool:
    """True if the keyring can store a secret. It is tried with one that opens nothing."""
    import keyring

    name = f"trial-{secrets.token_hex(8)}"
    try:
        _store_in_keyring(name)
    except Locked:
        return False
    with suppress(Exception):
        keyring.delete_password(KEYRING_SERVICE, name)
    return True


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
        raise Locked("No system keyring can hold the vault's key.", Remedy.CHOOSE_PASSPHRASE)
    return secret
