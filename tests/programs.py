"""Programs that some tests need."""

import os
import shutil

import pytest


def require(*names):
    """The path of the first of `names` on PATH. With none, the test skips; in CI, it fails."""
    for name in names:
        if path := shutil.which(name):
            return path
    reason = f"needs the program {names[0]} on PATH"
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)
