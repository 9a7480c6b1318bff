"""Web pages as documents: one page, the pages of a sitemap, or a whole site."""

from collections.abc import Callable, Collection
from pathlib import Path

import httpx

from ingest.errors import Unreadable
from ingest.plan import Seen, Unseen
from ingest.targets import canonical
from ingest.web.crawling import Crawl
from ingest.web.fetching import SITEMAP, Site
from ingest.web.public import PublicTransport
from ingest.web.robots import AGENT
from ingest.web.sitemaps import listed_pages, survey_pages


def survey_url(
    target: str,
    downloads: Path,
    *,
    whole_site: bool = False,
    public_only: bool = False,
    known: Collection[str] = (),
    on_page: Callable[[str, int, int], None] = lambda url, number, total: None,
) -> list[Seen | Unseen]:
    """Downloads what `target` stands for. `known` are the pages that it led to last time."""
    source = canonical(target)
    try:
        url = httpx.URL(target)
        with httpx.Client(
            auth=(url.username, url.password) if url.userinfo else None,
            timeout=30,
            headers={"User-Agent": AGENT},
            transport=PublicTransport() if public_only else None,
        ) as client:
            site = Site(client, url, downloads)
            if whole_site:
                return Crawl(site.obeying_robots(), source, on_page).survey(known)
            download = site.download(source)
            if download.path.suffix == SITEMAP:
                return list(survey_pages(site, listed_pages(site, source, download.path), source, on_page))
            return [download.seen(source)]
    except httpx.InvalidURL as error:
        return [Unseen(source, f"not a valid URL ({error}): check how it is written")]
    except Unreadable as error:
        return [Unseen(source, str(error))]
