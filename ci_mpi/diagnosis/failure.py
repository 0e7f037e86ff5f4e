"""What a diagnosis says. Result records store it, so it imports nothing heavy."""

import msgspec


class Failure(msgspec.Struct, frozen=True, kw_only=True):
    """The root cause of one failure."""

    cause: str = msgspec.field(name="class")
    line: int | None = None  # from 1, in the log as given, or in `log` when that is set
    subject: str | None = None
    signature: str
    hint: str = ""
    text: str = ""  # the line that states the cause
    location: str | None = None  # FILE:LINE in the source
    other_location: str | None = None  # the declaration that it conflicts with
    log: str | None = None  # relative to the build directory, when the cause is in a log of its own
    excerpt: str = ""
    machinery: bool = False  # the machine's fault, not the software's
    further: tuple[Failure, ...] = ()
