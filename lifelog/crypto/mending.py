"""Corrects a few flipped bits in something that is sealed with AES-GCM.

GCM's tag is linear in the ciphertext (NIST SP 800-38D, 6.4): an error E in the k-th 16 bytes from
the end changes it by E·H^(k+1), where H depends on the key alone. So dividing that change by H
again and again comes upon E, and tells where it lies.
"""

from collections.abc import Callable, Iterator

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers import Cipher, algorithms, modes
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from lifelog.crypto.sealing import NONCE_BYTES, TAG_BYTES, unseal

# Within 16 bytes. Wider damage passes for such an error about once in 2**70 tries of a megabyte.
MOST_BITS = 8
ONE, REDUCTION = 1 << 127, 0xE1 << 120  # In GCM's field, whose lowest term is the first bit.


def is_whole(key: bytes, sealed: bytes, label: str) -> bool:
    try:
        unseal(key, sealed, label)
    except InvalidTag:
        return False
    return True


def mend(key: bytes, sealed: bytes, label: str) -> bytes | None:
    """Return what `seal` wrote, or None if the damage is too wide or the key is wrong."""
    if len(sealed) < NONCE_BYTES + TAG_BYTES:
        return None
    if is_whole(key, sealed, label):
        return sealed
    return next((one for one in _candidates(key, sealed, label) if is_whole(key, one, label)), None)


def flipped_bits(data: bytes) -> Iterator[bytes]:
    """Yield the data with each of its bits flipped in turn."""
    for bit in range(8 * len(data)):
        yield (int.from_bytes(data) ^ 1 << bit).to_bytes(len(data))


def _candidates(key: bytes, sealed: bytes, label: str) -> Iterator[bytes]:
    nonce = sealed[:NONCE_BYTES]
    body = sealed[NONCE_BYTES:-TAG_BYTES]
    tag = sealed[-TAG_BYTES:]
    # Encrypting twice gives the ciphertext back, with the tag that it would need as it is now.
    gcm = AESGCM(key)
    fitting = gcm.encrypt(nonce, gcm.encrypt(nonce, body, None)[:-TAG_BYTES], label.encode())
    change = int.from_bytes(tag) ^ int.from_bytes(fitting[-TAG_BYTES:])
    if change.bit_count() <= MOST_BITS:
        yield nonce + fitting
    hash_key = Cipher(algorithms.AES(key), modes.ECB()).encryptor().update(bytes(16))
    divide = _multiplier(_inverse(int.from_bytes(hash_key)))
    error = divide(change)  # Past the block that holds the lengths.
    for start in reversed(range(0, len(body), 16)):
        error = divide(error)
        if error.bit_count() <= MOST_BITS:
            part = bytes(a ^ b for a, b in zip(body[start:], error.to_bytes(16), strict=False))
            yield nonce + body[:start] + part + body[start + 16 :] + tag
    for other in flipped_bits(nonce):
        yield other + body + tag


def _shifts(value: int) -> Iterator[int]:
    """Yield the value times each of the field's 128 terms."""
    for _ in range(128):
        yield value
        value = value >> 1 ^ (REDUCTION if value & 1 else 0)


def _product(a: int, b: int) -> int:
    total = 0
    for term, shifted in enumerate(_shifts(a)):
        if b & ONE >> term:
            total ^= shifted
    return total


def _inverse(value: int) -> int:
    """Raise the value to the power of 2**128 - 2."""
    result = ONE
    for _ in range(127):
        value = _product(value, value)
        result = _product(result, value)
    return result


def _multiplier(factor: int) -> Callable[[int], int]:
    """Return a function that multiplies by the factor, with a table for each byte."""
    shifts = list(_shifts(factor))
    tables = []
    for first in range(0, 128, 8):
        table = [0]
        for shifted in reversed(shifts[first : first + 8]):
            table += [entry ^ shifted for entry in table]
        tables.append(table)

    def multiply(value: int) -> int:
        total = 0
        for table, byte in zip(tables, value.to_bytes(16), strict=True):
            total ^= table[byte]
        return total

    return multiply
