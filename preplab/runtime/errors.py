"""The one error type that users see."""


class PrepError(Exception):
    """A fault in the user's input. The message gives the cause and the remedy.

    Messages are Markdown, with all of the user's own text passed through `words.quote`.
    """


class LongRowError(PrepError):
    """A row has more values than the header has names. Such rows can be skipped on request."""


class StrayQuoteError(PrepError):
    """A quotation mark would swallow rows. Such marks can be read as plain text on request."""


class ColumnTypeError(PrepError):
    """A column's cells are not of its stated type. `evidence` quotes some of them."""

    def __init__(self, message: str, column: str, evidence: str) -> None:
        super().__init__(message, column, evidence)  # Copies and pickles are made from `args`.
        self.column, self.evidence = column, evidence

    def __str__(self) -> str:
        return self.args[0]


class DiskError(PrepError):
    """A file could not be written. Unlike other refusals, the same request may work later."""
