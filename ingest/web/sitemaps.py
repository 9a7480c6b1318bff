"""The pages that a sitemap, or an index of sitemaps, lists."""

import gzip
import io
import zlib
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from lxml import etree

from ingest import limits
from ingest.errors import Unreadable
from ingest.plan import Seen, Unseen
from ingest.targets import canonical, is_url
from ingest.web.fetching import AT_ONCE, Site, Unwanted


def listed_pages(site: Site, url: str, path: Path) -> list[str]:
    """`path` holds the sitemap that was downloaded from `url`."""
    pages: dict[str, None] = {}
    maps, waiting = {url}, [path]
    while waiting:
        is_index, entries = _entries(waiting.pop())
        for entry in entries:
            if not is_index:
                pages[entry] = None
            elif entry not in maps:
                maps.add(entry)
                if len(maps) > limits.SITEMAP_FILES:
                    raise Unreadable(f"too large: over {limits.SITEMAP_FILES} sitemaps; name fewer")
                try:
                    waiting.append(site.download(entry).path)
                except Unreadable as error:
                    raise Unreadable(f"its sitemap {entry}: {error}") from error
        if len(pages) > limits.SITEMAP_PAGES:
            raise Unreadable(f"too large: over {limits.SITEMAP_PAGES:,} pages; name a smaller sitemap")
    if not pages:
        raise Unreadable("empty: the sitemap lists no pages")
    return list(pages)


def survey_pages(
    site: Site, pages: Sequence[str], root: str, on_page: Callable[[str, int, int], None]
) -> Iterator[Seen | Unseen]:
    def survey(url: str) -> Seen | Unseen:
        try:
            return site.download(url).seen(url, root)
        except Unreadable as error:
            return Unseen(url, str(error), "skipped" if isinstance(error, Unwanted) else "failed")

    with ThreadPoolExecutor(AT_ONCE) as pool:
        for number, sighting in enumerate(pool.map(survey, pages, buffersize=4 * AT_ONCE), 1):
            on_page(sighting.source, number, len(pages))
            yield sighting


def _entries(path: Path) -> tuple[bool, list[str]]:
    """Whether this is an index of sitemaps, and the addresses in it."""
    data = path.read_bytes()
    try:
        if data.startswith(b"\x1f\x8b"):
            data = gzip.GzipFile(fileobj=io.BytesIO(data)).read(limits.SITEMAP_BYTES + 1)
            limits.require_size(len(data), limits.SITEMAP_BYTES, "unpacked, the sitemap")
        root = etree.fromstring(data.lstrip(), etree.XMLParser(resolve_entities=False, no_network=True))
    except (etree.XMLSyntaxError, OSError, EOFError, zlib.error) as error:
        raise Unreadable("the sitemap is not valid XML: check it in a browser") from error
    kind = etree.QName(root).localname
    if kind not in ("urlset", "sitemapindex"):
        raise Unreadable("this XML is not a sitemap: name a page, a document or a sitemap")
    urls = [(place.text or "").strip() for place in root.iterfind("*/{*}loc")]
    return kind == "sitemapindex", [canonical(url) if is_url(url) else url for url in urls if url]
