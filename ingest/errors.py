"""Why one document did not go in."""


class Unreadable(Exception):
    """The message gives the cause and the fix; whoever reports it adds the document's name."""


class Empty(Unreadable):
    """The document was read, and says nothing."""


class NotIndexed(Exception):
    """A name given for removal matches nothing, so nothing was removed."""
