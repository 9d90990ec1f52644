"""From a T3D map to the `load_net` command."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from matchlog.commands.skynet.nets import settings_after
from matchlog.engine.events.skynet import SkynetSettings, Weighting


def build_net(
    path: str | os.PathLike[str],
    *,
    goals: Sequence[str] = (),
    weighting: Weighting | None = None,
    settings: Mapping[str, Any] | None = None,
) -> dict[str, Any]:
    """The `load_net` command for a map. `goals` are actors' names, in place of the map's own goals."""
    # It loads numpy, which nothing else of SkyNet needs.
    from matchlog.skynet.net_builder import NetBuilder

    names = [goals] if isinstance(goals, str) else goals
    return NetBuilder(
        Path(path), names, weighting, settings_after(SkynetSettings(), settings or {})
    ).command()
