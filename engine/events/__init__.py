"""The stored format. Tags and fields are permanent; a new field needs a default."""
