"""A whole site: the pages that its sitemaps list or, where it has none, those that its links lead to."""

import mimetypes
import time
from collections import deque
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from urllib.parse import urljoin

import httpx

from ingest import limits
from ingest.errors import Empty, Unreadable
from ingest.plaintext import decode
from ingest.plan import Seen, Unseen
from ingest.readers import FORMATS, html
from ingest.targets import canonical, is_url
from ingest.web.fetching import AT_ONCE, SITEMAP, Download, OffSite, Refused, Site, Unwanted
from ingest.web.sitemaps import listed_pages

GONE = (404, 410)
NOT_REACHED = "not reached this time, as the crawl was cut short"

_MEDIA = ("image/", "audio/", "video/", "font/", "text/css", "text/javascript", "application/zip")
_TRACKING = ("utm_", "fbclid", "gclid")


@dataclass(frozen=True)
class _Visit:
    """`sighting` is None where there is nothing to index or to report, as at a broken link."""

    sighting: Seen | Unseen | None = None
    links: list[str] = field(default_factory=list)


class Crawl:
    """Stays on the site, and within the folder of the address that it starts from."""

    def __init__(self, site: Site, root: str, on_page: Callable[[str, int, int], None]) -> None:
        self._site, self._root, self._on_page = site, root, on_page
        self._deadline = time.monotonic() + limits.SITE_SECONDS
        self._asked: set[str] = set()
        self._folder = _folder_of(root)

    def survey(self, known: Collection[str]) -> list[Seen | Unseen]:
        """`known` pages that are not found again are gone, unless the crawl may have missed them."""
        first = self._site.download(self._root)
        if first.path.suffix == SITEMAP:
            sightings = list(self._walk(listed_pages(self._site, self._root, first.path), by_links=False))
        elif first.path.suffix != ".html":
            return [first.seen(self._root)]
        else:
            if not self._is_within(first.url):  # The section has moved.
                self._folder = _folder_of(first.url)
            listed = [url for url in self._listed() if self._is_within(url)]
            sightings = list(self._walk(listed or [first.url], by_links=not listed))
        if not sightings:
            raise Unreadable("empty: no page of the site has text that may be read; scripts may write it")
        if any(isinstance(sighting, Unseen) for sighting in sightings):
            missed = set(known) - self._asked - {sighting.source for sighting in sightings}
            sightings += (Unseen(url, NOT_REACHED, "skipped") for url in missed)
        return sightings

    def _listed(self) -> Iterator[str]:
        usual = urljoin(self._root, "/sitemap.xml")
        for url in self._site.robots.sitemaps[: limits.SITEMAP_FILES] or [usual]:
            # Many sites answer with an ordinary page where they have no sitemap.
            with suppress(Unreadable):
                yield from listed_pages(self._site, url, self._site.download(url).path)

    def _walk(self, start: list[str], by_links: bool) -> Iterator[Seen | Unseen]:
        """Breadth first, so that a calendar with no end cannot crowd out the pages near the top."""
        queued = set(start)
        waiting = deque(dict.fromkeys(start))
        digests: set[str] = set()
        size = 0
        with ThreadPoolExecutor(AT_ONCE) as pool:
            while waiting and not (limit := self._limit_reached(size)):
                batch = [
                    waiting.popleft()
                    for _ in range(min(AT_ONCE, len(waiting), limits.SITE_PAGES - len(self._asked)))
                ]
                for url, visit in zip(batch, pool.map(self._visit, batch), strict=True):
                    self._asked.add(url)
                    self._on_page(url, len(self._asked), min(len(queued), limits.SITE_PAGES))
                    for link in visit.links if by_links else ():
                        if link not in queued and len(queued) <= limits.SITE_PAGES and self._is_within(link):
                            queued.add(link)
                            waiting.append(link)
                    if isinstance(page := visit.sighting, Seen):
                        size += page.size
                        if page.digest in digests:  # The same text under a second address.
                            continue
                        digests.add(page.digest)
                    if page:
                        yield page
        if waiting:
            yield Unseen(
                waiting[0], f"not read, nor any page after it: the site is over the limit of {limit}"
            )

    def _limit_reached(self, size: int) -> str:
        if len(self._asked) >= limits.SITE_PAGES:
            return f"{limits.SITE_PAGES:,} pages; add its sections one by one"
        if size > limits.SITE_BYTES:
            return f"{limits.SITE_BYTES // limits.MB:,} MB; add its sections one by one"
        is_late = time.monotonic() > self._deadline
        return f"{limits.SITE_SECONDS // 60} minutes; add its sections one by one" if is_late else ""

    def _visit(self, url: str) -> _Visit:
        links: list[str] = []
        try:
            download = self._site.download(url)
            links, may_index = _links(download) if download.path.suffix == ".html" else ([], True)
            return _Visit(download.seen(download.url, self._root) if may_index else None, links)
        except Unwanted, Empty, OffSite:
            return _Visit(None, links)
        except Unreadable as error:
            is_gone = isinstance(error, Refused) and error.status in GONE
            return _Visit(None if is_gone else Unseen(url, str(error)), links)

    def _is_within(self, link: str) -> bool:
        """A document counts wherever on the site it is kept, since few are kept beside their page."""
        try:
            url = httpx.URL(link)
        except httpx.InvalidURL:
            return False
        path = PurePosixPath(url.path)
        is_document = (form := FORMATS.get(path.suffix.lower())) is not None and form.name != "HTML"
        is_media = (mimetypes.guess_file_type(path.name)[0] or "").startswith(_MEDIA)
        return self._site.owns(url) and not is_media and (is_document or path.is_relative_to(self._folder))


def _folder_of(url: str) -> PurePosixPath:
    path = PurePosixPath(httpx.URL(url).path)
    return path.parent if path.suffix else path


def _links(page: Download) -> tuple[list[str], bool]:
    """The addresses that a page links to, menus included, and whether it lets itself be indexed."""
    root = html.parse(decode(page.path.read_bytes()))
    wishes = " ".join(
        meta.get("content", "").lower()
        for meta in root.iter("meta")
        if meta.get("name", "").lower() == "robots"
    )
    base = next(iter(root.xpath("//base/@href")), "")
    links = []
    for anchor in root.xpath("//a[@href]") if "nofollow" not in wishes else ():
        with suppress(ValueError, httpx.InvalidURL):
            link = urljoin(urljoin(page.url, base), anchor.get("href").strip())
            if is_url(link) and "nofollow" not in anchor.get("rel", ""):
                links.append(_without_tracking(link))
    return links, "noindex" not in wishes


def _without_tracking(link: str) -> str:
    url = httpx.URL(link)
    for name in [name for name in url.params if name.startswith(_TRACKING)]:
        url = url.copy_remove_param(name)
    return canonical(str(url))
