"""What commands carry: its limits, all far above real use, and how typed text becomes a value."""

from typing import Annotated, Any

import msgspec
from msgspec import Meta

Account = Annotated[str, Meta(min_length=1, max_length=200)]
Label = Annotated[str, Meta(min_length=1, max_length=200)]
Name = Annotated[str, Meta(max_length=200)]
Text = Annotated[str, Meta(max_length=4000)]
Points = Annotated[int, Meta(ge=-(10**12), le=10**12)]
Squad = Annotated[int, Meta(ge=0, le=10**6)] | Label


def typed_value(typed: Any) -> Any:
    """Text that reads as JSON is that JSON value. Anything else stays as it is."""
    if not isinstance(typed, str):
        return typed
    try:
        return msgspec.json.decode(typed.lower() if typed.lower() in ("true", "false") else typed)
    except (msgspec.DecodeError, RecursionError, UnicodeError):
        return typed
