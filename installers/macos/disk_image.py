"""Compresses a volume into Apple's disk image format: UDIF, with zlib.

The file is the compressed chunks, a property list that holds their table, and a trailer.
"""

import plistlib
import struct
import uuid
import zlib
from pathlib import Path

_SECTOR, _CHUNK_SECTORS = 512, 2048
_ZLIB, _LAST = 0x80000005, 0xFFFFFFFF
_WHOLE_DISK, _PARTITION_IMAGE = 0xFFFFFFFE, 2
_CHUNK = struct.Struct(">I4xQQQQ")  # kind; first sector and count; offset and length in the file


def _checksum(crc: int) -> bytes:
    return struct.pack(">III124x", 2, 32, crc)  # CRC-32, of 32 bits


def write_disk_image(volume: Path, output: Path) -> None:
    chunks, sectors, plain_crc, packed_crc = [], 0, 0, 0
    with volume.open("rb") as source, output.open("wb") as image:
        while plain := source.read(_SECTOR * _CHUNK_SECTORS):
            packed, count = zlib.compress(plain), len(plain) // _SECTOR
            chunks.append(_CHUNK.pack(_ZLIB, sectors, count, image.tell(), len(packed)))
            image.write(packed)
            sectors += count
            plain_crc, packed_crc = zlib.crc32(plain, plain_crc), zlib.crc32(packed, packed_crc)
        length = image.tell()
        chunks.append(_CHUNK.pack(_LAST, sectors, 0, length, 0))

        table = struct.pack(
            ">4sIQQQII24x", b"mish", 1, 0, sectors, 0, _CHUNK_SECTORS + 8, _WHOLE_DISK
        )
        table += _checksum(plain_crc) + len(chunks).to_bytes(4) + b"".join(chunks)
        name = "whole disk (Apple_ISO : 0)"
        entry = {"Attributes": "0x0050", "CFName": name, "Data": table, "ID": "0", "Name": name}
        listing = plistlib.dumps({"resource-fork": {"blkx": [entry]}})

        trailer = struct.pack(">4sIIIQQQQQII", b"koly", 4, 512, 1, 0, 0, length, 0, 0, 1, 1)
        trailer += uuid.uuid4().bytes + _checksum(packed_crc)
        trailer += struct.pack(">QQ120x", length, len(listing))
        trailer += _checksum(zlib.crc32(plain_crc.to_bytes(4)))
        trailer += struct.pack(">IQ12x", _PARTITION_IMAGE, sectors)
        image.write(listing + trailer)
