"""Downloads from one site."""

import hashlib
import time
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from uuid import uuid4

import httpx

from ingest import limits
from ingest.errors import Unreadable
from ingest.files import explain, file_digest
from ingest.plan import Seen
from ingest.readers import FORMATS, read_file
from ingest.targets import canonical
from ingest.web.robots import Robots

AT_ONCE = 4
MOST_REDIRECTS = 10
TRIES = 3
LONGEST_WAIT_S = 30

SITEMAP = ".xml"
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
    **dict.fromkeys(("application/xml", "text/xml", "application/gzip", "application/x-gzip"), SITEMAP),
}


class Unwanted(Unreadable):
    """Not a failure: a kind of file that is not read, or an address that is not to be followed."""


class Refused(Unreadable):
    def __init__(self, response: httpx.Response) -> None:
        super().__init__(f"the server answered {response.status_code} {response.reason_phrase}".strip())
        self.status = response.status_code


class OffSite(Unreadable):
    def __init__(self, url: httpx.URL) -> None:
        super().__init__(f"leads to another site: to read that, ingest {url}")


@dataclass(frozen=True)
class Download:
    url: str
    """Where the redirects ended."""
    path: Path

    def seen(self, source: str, root: str = "") -> Seen:
        """A page's markup changes with every visit, in tokens and timestamps, so its text is hashed."""
        if self.path.suffix == SITEMAP:
            raise Unwanted("XML is not read")
        if self.path.suffix == ".html":
            digest = hashlib.sha256(repr(read_file(self.path)).encode()).hexdigest()
        else:
            digest = file_digest(self.path)
        return Seen(source, self.path, digest, self.path.stat().st_size, root)


@dataclass(frozen=True)
class Site:
    """Asks only the site that the user named, so no page can aim it, or its password, at another machine."""

    client: httpx.Client
    origin: httpx.URL
    downloads: Path
    robots: Robots = field(default_factory=Robots)

    def obeying_robots(self) -> Site:
        """By RFC 9309, a robots.txt that is absent allows all, and one that is failing allows nothing."""
        try:
            path = self.download(canonical(str(self.origin.join("/robots.txt"))), ".txt").path
        except (Refused, OffSite) as error:
            if isinstance(error, Refused) and (error.status >= 500 or error.status == 429):
                raise Unreadable(f"for its robots.txt, {error}: try again later") from error
            return self
        robots = Robots(path.read_bytes()[: limits.ROBOTS_BYTES].decode("utf-8-sig", "replace"))
        if robots.delay > limits.CRAWL_DELAY_SECONDS:
            raise Unreadable(f"too slow: its robots.txt asks for {robots.delay:g} s between pages")
        return replace(self, robots=robots)

    def download(self, url: str, suffix: str = "") -> Download:
        """`suffix` gives the kind of file where the server's word for it is not wanted."""
        try:
            response = self._get(httpx.URL(url))
            try:
                return Download(
                    canonical(str(response.url)), self._save(response, suffix or _suffix(response))
                )
            finally:
                response.close()
        except (httpx.HTTPError, httpx.InvalidURL, UnicodeError) as error:
            raise Unreadable(f"unreachable ({error or type(error).__name__}): check the address") from error
        except OSError as error:
            raise Unreadable(f"its download {explain(error)}") from error

    def _get(self, url: httpx.URL) -> httpx.Response:
        tries = 0
        for _ in range(MOST_REDIRECTS + TRIES):
            if not self.owns(url):
                raise OffSite(url)
            if not self.robots.allows(str(url)):
                raise Unwanted("the site's robots.txt does not allow it to be read")
            self.robots.wait_for_turn()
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
                raise Refused(response)
        raise Unreadable("redirected too many times: check the address in a browser")

    def owns(self, url: httpx.URL) -> bool:
        """The same host and port, with or without `www.`. A password never steps down from HTTPS."""
        schemes = ("https",) if self.origin.userinfo and self.origin.scheme == "https" else ("http", "https")
        same_host = url.host.removeprefix("www.") == self.origin.host.removeprefix("www.")
        return url.scheme in schemes and same_host and url.port == self.origin.port

    def _save(self, response: httpx.Response, suffix: str) -> Path:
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
    if named in (SITEMAP, ".gz"):
        return SITEMAP
    if kind == "text/plain":
        return ".txt"
    raise Unwanted(f"{kind or 'content of no stated type'} is not read: name a page, a document or a sitemap")
