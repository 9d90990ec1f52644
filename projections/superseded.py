"""Whether a later reading of its server log has taken a session's place."""

from matchlog.engine.events.session import SessionSuperseded
from matchlog.engine.state import Projection, handles


class Superseded(Projection):
    is_superseded = False

    @handles(SessionSuperseded)
    def _supersede(self, event: SessionSuperseded) -> None:
        self.is_superseded = True
