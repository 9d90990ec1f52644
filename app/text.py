"""Reading a stream as lines of text, a block at a time."""

import codecs
import json
from collections.abc import Iterator
from io import BufferedIOBase

MAX_LINE_CHARS = 1 << 20
_BLOCK_BYTES = 1 << 18


def blocks(stream: BufferedIOBase, errors: str) -> Iterator[str]:
    """Whole lines, as soon as they arrive and without CR; then any last line that has no newline.

    Only LF ends a line: chat holds control characters at which other splitters cut. A line past
    the limit comes at once, still too long but without its end, so that memory stays bounded.
    """
    data = stream.read1(_BLOCK_BYTES)
    decoder = codecs.getincrementaldecoder(json.detect_encoding(data))(errors)
    rest, skipping = "", False
    while data:
        text = decoder.decode(data).replace("\r", "")
        if skipping:
            _, newline, text = text.partition("\n")
            skipping = not newline
        lines, newline, rest = (rest + text).rpartition("\n")
        if newline:
            yield lines + newline
        if len(rest) > MAX_LINE_CHARS:
            yield rest + "\n"
            rest, skipping = "", True
        data = stream.read1(_BLOCK_BYTES)
    if rest := rest + decoder.decode(b"", final=True):
        yield rest
