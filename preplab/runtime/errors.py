"""The one error type that users see."""


class PrepError(Exception):
    """A fault in the user's input. The message gives the cause and the remedy.

    Messages are Markdown, with all of the user's own text passed through `words.quote`.
    """


class LongRowError(PrepError):
    """A row has more values than the header has names. Such rows can be skipped on request."""


class DiskError(PrepError):
    """A file could not be written. Unlike other refusals, the same request may work later."""
