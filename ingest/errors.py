"""Why one document did not go in."""


class Unreadable(Exception):
    """The message gives the cause and the fix; whoever reports it adds the document's name."""


class NoText(Unreadable):
    """The document was read to its end and holds no words."""
