"""Keeps Python's full collections short. Left alone, each walks a million of the libraries' objects."""

import gc

_USUAL = gc.get_threshold()


def while_loading() -> None:
    """Imports make little garbage, and full collections would take a fifth of their time."""
    gc.set_threshold(*_USUAL[:2], 200)


def once_loaded() -> None:
    """Sets aside what is loaded, since collecting it would stop every call for a quarter of a second."""
    gc.freeze()
    gc.collect()  # The next one is due by the number of objects that this one leaves.
    gc.set_threshold(*_USUAL)
