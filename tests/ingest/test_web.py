import gzip
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from ingest import limits
from ingest.plan import Seen
from ingest.sync import remove, sync
from ingest.web import survey_url
from tests.ingest.documents import lines_of, pdf


class Site(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.replies, self.requests = {}, []

    def put(self, path, body="", kind="text/html", status=200, **headers):
        self.replies[path] = [(status, {"Content-Type": kind, **headers}, body)]
        return self.url + path

    def sitemap(self, path, urls, root="urlset", entry="url"):
        entries = "".join(f"<{entry}><loc> {url} </loc></{entry}>" for url in urls)
        xml = f'<{root} xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">{entries}</{root}>'.encode()
        packed = path.endswith(".gz")
        return self.put(path, gzip.compress(xml) if packed else xml, "application/octet-stream")


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.headers)
        replies = self.server.replies.get(self.path, [(404, {}, "")])
        status, headers, body = replies.pop(0) if len(replies) > 1 else replies[0]
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(body if isinstance(body, bytes) else body.encode())

    def log_message(self, *_):
        pass


@contextmanager
def serving():
    with Site() as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server
        finally:
            server.shutdown()


@pytest.fixture
def site():
    with serving() as server:
        yield server


def statuses(outcomes):
    return {outcome.source.rpartition("/")[2]: outcome.status for outcome in outcomes}


def test_a_sitemap_is_followed_as_its_pages_come_change_fail_and_go(settings, site):
    a, b, c, d = (site.put(f"/{name}", f"<p>Page {name}.</p>") for name in "abcd")
    guide = site.put("/guide", pdf("a.pdf", [[(72, 100, "Fees.")]]).read_bytes(), "application/pdf")
    pages = site.sitemap("/pages.xml.gz", [a, b, c, d, guide, site.put("/logo", "x", "image/png")])
    index = site.sitemap("/sitemap.xml", [pages, f"{site.url}/sitemap.xml"], "sitemapindex", "sitemap")
    assert statuses(sync(settings, [index])) == {
        **dict.fromkeys([*"abcd", "guide"], "added"),
        "logo": "skipped",
    }

    site.put("/a", "<script>token=2</script><p>Page a.</p>")
    site.put("/b", "<p>Page b, revised.</p>")
    site.put("/c", status=500)
    site.sitemap("/pages.xml.gz", [a, b, c])
    outcomes = sync(settings, [index])
    assert statuses(outcomes) == {
        "a": "unchanged",
        "b": "updated",
        "c": "failed",
        "d": "removed",
        "guide": "removed",
    }

    site.put("/pages.xml.gz", status=500)
    assert [(o.status, o.passages) for o in sync(settings, [index])] == [("failed", 3)]
    assert len(remove(settings, [index])) == 3


def test_a_page_is_read_in_the_encoding_that_its_server_states(site, tmp_path):
    site.put("/new", "<p>Opłata</p>".encode("iso-8859-2"), "text/html; charset=iso-8859-2")
    [page] = survey_url(site.put("/old", status=301, Location="/new") + "#top", tmp_path)
    assert (page.source, lines_of(page.path)) == (f"{site.url}/old", ["Opłata"])


def test_no_redirect_or_sitemap_leads_off_the_site(site, tmp_path):
    with serving() as other:
        private = other.put("/private", "<p>Private.</p>")
        sitemap = site.sitemap(
            "/sitemap.xml", [private, site.put("/go", status=302, Location=private), "a.txt"]
        )
        assert ["another site" in sighting.reason for sighting in survey_url(sitemap, tmp_path)] == [True] * 3
        assert not other.requests


def test_a_password_is_sent_but_not_recorded(site, tmp_path):
    url = site.put("/a", "<p>Fees.</p>")
    [page] = survey_url(url.replace("//", "//user:secret@"), tmp_path)
    assert page.source == url
    assert site.requests[0]["Authorization"] == "Basic dXNlcjpzZWNyZXQ="


def test_a_busy_server_is_asked_again(site, tmp_path):
    url = site.put("/a", "<p>Fees.</p>")
    site.replies["/a"].insert(0, (429, {"Retry-After": "0"}, ""))
    assert isinstance(survey_url(url, tmp_path)[0], Seen)


def test_failures_give_their_cause(site, tmp_path):
    with serving() as stopped:
        pass
    packed = gzip.compress(b" " * (limits.TEXT_BYTES + 1))
    for url, cause in [
        (f"{site.url}/missing", "404"),
        (stopped.url, "unreachable"),
        ("http://127.0.0.1:port/", "not a valid URL"),
        (site.put("/loop", status=302, Location="/loop"), "redirected too many times"),
        (site.put("/short", "<p>Cut", Content_Length="99"), "unreachable"),
        (site.put("/claim", Content_Length=str(10**10)), "too large"),
        (site.put("/packed", packed, Content_Encoding="gzip"), "too large"),
        (site.put("/feed", "<rss/>", "text/xml"), "not a sitemap"),
        (site.put("/broken", "<urlset>", "text/xml"), "not valid XML"),
        (site.sitemap("/empty.xml", []), "lists no pages"),
    ]:
        [failure] = survey_url(url, tmp_path)
        assert cause in failure.reason
