"""The lines that ../run describes, for both Python clients."""

import sys


def read_records():
    for line in sys.stdin.buffer:
        key, value = line.rstrip(b"\n").split(b"\t")
        yield key, None if value == b"NULL" else value


def print_record(partition, offset, key, value, headers):
    print(
        partition,
        offset,
        key.decode(),
        "NULL" if value is None else value.decode(),
        ",".join(f"{name}={content.decode()}" for name, content in headers),
        sep="\t",
    )
