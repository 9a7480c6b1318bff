"""The names of what is ingested: absolute paths, and URLs."""

import os
from pathlib import PurePath
from urllib.parse import urlsplit


def is_url(name: str) -> bool:
    return name.lower().startswith(("http://", "https://"))


def canonical(name: str) -> str:
    """The name as the index stores and shows it: no password or fragment, and no `~` or `..`.

    Links are not resolved, so a link that is pointed at a new edition replaces the old one.
    """
    if not is_url(name):
        return os.path.abspath(os.path.expanduser(name))  # noqa: PTH100, PTH111
    try:
        url = urlsplit(name)
    except ValueError:
        return name
    return url._replace(
        netloc=url.netloc.rpartition("@")[2].lower(), path=url.path or "/", fragment=""
    ).geturl()


def covers(source: str, root: str = "") -> list[str]:
    """Every name that stands for this source, nearest first: itself, then its folders or its sitemap."""
    if is_url(source):
        return [source, root] if root else [source]
    return [source, *map(str, PurePath(source).parents)]
