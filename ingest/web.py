"""Downloads web pages, and the pages that a sitemap lists."""

import gzip
import hashlib
import io
import time
import zlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from uuid import uuid4

import httpx
from lxml import etree

from ingest import limits
from ingest.errors import Unreadable
from ingest.files import explain, file_digest
from ingest.plan import Seen, Unseen
from ingest.readers import FORMATS, read_file
from ingest.targets import canonical, is_url

AT_ONCE = 4
MOST_REDIRECTS = 10
TRIES = 3
LONGEST_WAIT_S = 30

_SITEMAP = ".xml"
_OFFICE = "application/vnd.openxmlformats-officedocument"
_SUFFIXES = {
    "text/html": ".html",
    "application/xhtml+xml": ".html",
    "application/pdf": ".pdf",
    "text/markdown": ".md",
    "text/csv": ".csv",
    f"{_OFFICE}.wordprocessingml.document": ".docx",
    f"{_OFFICE}.presentationml.presentation": ".pptx",
    f"{_OFFICE}.spreadsheetml.sheet": ".xlsx",
    **dict.fromkeys(("application/xml", "text/xml", "application/gzip", "application/x-gzip"), _SITEMAP),
}


class _Unwanted(Unreadable):
    """A kind of file that is not read, such as a picture."""


def survey_url(target: str, downloads: Path) -> list[Seen | Unseen]:
    source = canonical(target)
    try:
        url = httpx.URL(target)
        auth = (url.username, url.password) if url.userinfo else None
        with httpx.Client(auth=auth, timeout=30, headers={"User-Agent": "voice-rag"}) as client:
            site = _Site(client, url, downloads)
            path = site.download(source)
            return list(site.sitemap(source, path)) if path.suffix == _SITEMAP else [_seen(source, path)]
    except httpx.InvalidURL as error:
        return [Unseen(source, f"not a valid URL ({error}): check how it is written")]
    except Unreadable as error:
        return [Unseen(source, str(error))]


@dataclass(frozen=True)
class _Site:
    """Asks only the site that the user named, so no page can aim it, or its password, at another machine."""

    client: httpx.Client
    origin: httpx.URL
    downloads: Path

    def sitemap(self, root: str, path: Path) -> Iterator[Seen | Unseen]:
        pages: dict[str, None] = {}
        maps, waiting = {root}, [path]
        while waiting:
            is_index, urls = _listed(waiting.pop())
            for url in urls:
                if not is_index:
                    pages[url] = None
                elif url not in maps:
                    maps.add(url)
                    if len(maps) > limits.SITEMAP_FILES:
                        raise Unreadable(f"too large: over {limits.SITEMAP_FILES} sitemaps; name fewer")
                    try:
                        waiting.append(self.download(url))
                    except Unreadable as error:
                        raise Unreadable(f"its sitemap {url}: {error}") from error
            if len(pages) > limits.SITEMAP_PAGES:
                raise Unreadable(f"too large: over {limits.SITEMAP_PAGES:,} pages; name a smaller sitemap")
        if not pages:
            raise Unreadable("empty: the sitemap lists no pages")
        with ThreadPoolExecutor(AT_ONCE) as pool:
            yield from pool.map(lambda url: self._page(url, root), pages)

    def _page(self, url: str, root: str) -> Seen | Unseen:
        try:
            path = self.download(url)
            if path.suffix == _SITEMAP:
                raise _Unwanted("XML is not read")
            return replace(_seen(url, path), root=root)
        except Unreadable as error:
            return Unseen(url, str(error), "skipped" if isinstance(error, _Unwanted) else "failed")

    def download(self, url: str) -> Path:
        try:
            response = self._get(httpx.URL(url))
            try:
                return self._save(response)
            finally:
                response.close()
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            raise Unreadable(f"unreachable ({error or type(error).__name__}): check the address") from error
        except OSError as error:
            raise Unreadable(f"its download {explain(error)}") from error

    def _get(self, url: httpx.URL) -> httpx.Response:
        tries = 0
        for _ in range(MOST_REDIRECTS + TRIES):
            if not self._owns(url):
                raise Unreadable(f"leads to another site: to read that, ingest {url}")
            response = self.client.send(self.client.build_request("GET", url), stream=True)
            if response.is_success:
                return response
            response.close()
            if response.next_request:
                url = response.next_request.url
            elif response.status_code in (429, 503) and (tries := tries + 1) < TRIES:
                asked = response.headers.get("Retry-After", "")
                time.sleep(min(int(asked) if asked.isdecimal() else tries, LONGEST_WAIT_S))
            else:
                raise Unreadable(
                    f"the server answered {response.status_code} {response.reason_phrase}".strip()
                )
        raise Unreadable("redirected too many times: check the address in a browser")

    def _owns(self, url: httpx.URL) -> bool:
        """The same host and port, with or without `www.`. A password never steps down from HTTPS."""
        schemes = ("https",) if self.origin.userinfo and self.origin.scheme == "https" else ("http", "https")
        same_host = url.host.removeprefix("www.") == self.origin.host.removeprefix("www.")
        return url.scheme in schemes and same_host and url.port == self.origin.port

    def _save(self, response: httpx.Response) -> Path:
        suffix = _suffix(response)
        limit = FORMATS[suffix].limit if suffix in FORMATS else limits.SITEMAP_BYTES
        claimed = response.headers.get("Content-Length", "")
        limits.require_size(int(claimed) if claimed.isdecimal() else 0, limit)
        # Readers title a table by its file's name.
        stem = "".join(c if c.isalnum() or c == "-" else "_" for c in PurePosixPath(response.url.path).stem)
        path = self.downloads / uuid4().hex / f"{stem[:50]}_{suffix}"
        path.parent.mkdir()
        deadline = time.monotonic() + limits.DOWNLOAD_SECONDS
        # The server knows the encoding of its text better than a reader could guess it.
        as_text = response.charset_encoding and limit == limits.TEXT_BYTES
        with path.open("wb") as file:
            for piece in map(str.encode, response.iter_text()) if as_text else response.iter_bytes():
                limits.require_size(file.tell() + len(piece), limit)
                if time.monotonic() > deadline:
                    raise Unreadable(
                        f"too slow: not downloaded in {limits.DOWNLOAD_SECONDS} s; try again later"
                    )
                file.write(piece)
        return path


def _suffix(response: httpx.Response) -> str:
    """By the content type, unless that is one of the vague ones and the address says more."""
    kind = response.headers.get("Content-Type", "").partition(";")[0].strip().lower()
    named = PurePosixPath(response.url.path).suffix.lower()
    if kind in _SUFFIXES:
        return _SUFFIXES[kind]
    if named in FORMATS:
        return named
    if named in (_SITEMAP, ".gz"):
        return _SITEMAP
    if kind == "text/plain":
        return ".txt"
    raise _Unwanted(
        f"{kind or 'content of no stated type'} is not read: name a page, a document or a sitemap"
    )


def _seen(url: str, path: Path) -> Seen:
    """A page's markup changes with every visit, in tokens and timestamps, so its text is hashed instead."""
    if path.suffix == ".html":
        digest = hashlib.sha256(repr(read_file(path)).encode()).hexdigest()
    else:
        digest = file_digest(path)
    return Seen(url, path, digest, path.stat().st_size)


def _listed(path: Path) -> tuple[bool, list[str]]:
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
