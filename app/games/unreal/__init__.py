"""Unreal Tournament 99 and its mods."""
