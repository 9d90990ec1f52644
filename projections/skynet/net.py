"""The settings and the net in use, which flights and races share."""

from matchlog.engine.events.skynet import NetBuilt, SkynetConfigured, SkynetSettings
from matchlog.engine.state import Projection, State, handles
from matchlog.projections.skynet.graph import Graph


class SkyNet(Projection):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.on = False
        self.settings = SkynetSettings()
        self.graph: Graph | None = None

    @handles(SkynetConfigured)
    def _configure(self, event: SkynetConfigured) -> None:
        self.on = True
        self.settings = event.in_force

    @handles(NetBuilt)
    def _build(self, event: NetBuilt) -> None:
        self.graph = Graph(event.net)
