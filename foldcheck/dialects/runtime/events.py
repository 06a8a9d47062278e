"""The calls, prints and failed assertions of a run, in order."""


class Events:
    def __init__(self) -> None:
        self.version = 0
        """Rises with each event."""

    def copy(self) -> "Events":
        return self
