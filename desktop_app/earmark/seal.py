"""A checksum for what is cached, so that damage reads as absence."""

import zlib

_BYTES = 4


def sealed(data: bytes) -> bytes:
    return data + zlib.crc32(data).to_bytes(_BYTES, "little")


def unsealed(stored: bytes) -> bytes:
    """Empty if it is damaged."""
    data = stored[:-_BYTES]
    return data if sealed(data) == stored else b""
