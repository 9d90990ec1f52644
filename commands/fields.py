"""The limits on what commands carry, all far above real use."""

from typing import Annotated

from msgspec import Meta

Account = Annotated[str, Meta(min_length=1, max_length=200)]
Label = Annotated[str, Meta(min_length=1, max_length=200)]
Name = Annotated[str, Meta(max_length=200)]
Text = Annotated[str, Meta(max_length=4000)]
Points = Annotated[int, Meta(ge=-(10**12), le=10**12)]
Squad = Annotated[int, Meta(ge=0, le=10**6)] | Label
