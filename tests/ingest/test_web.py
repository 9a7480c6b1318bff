import gzip
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx
import pytest

from ingest import limits
from ingest.job import Job, Step
from ingest.plan import Seen
from ingest.sync import documents, remove, sync
from ingest.web import public, survey_url
from tests.ingest.documents import lines_of, pdf


class Site(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.replies, self.requests, self.paths = {}, [], []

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
        self.server.paths.append(self.path)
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


def page(text, *links):
    return f"<nav>{''.join(f'<a href={link!r}>Link</a>' for link in links)}</nav><p>{text}</p>"


def crawled(url, folder, **options):
    sightings = survey_url(url, folder, whole_site=True, **options)
    return {httpx.URL(each.source).raw_path.decode(): getattr(each, "reason", "") for each in sightings}


def test_a_site_with_no_sitemap_is_crawled_by_its_links_within_robots_txt(site, tmp_path):
    site.put("/robots.txt", "User-agent: *\nDisallow: /help/staff", "text/plain")
    site.put("/sitemap.xml", page("Not found."))
    links = [
        "fees#top",
        "fees?utm_source=x",
        "staff",
        "/shop",
        "/files/a.txt",
        "logo.png",
        "gone",
        "mailto:a@b",
    ]
    site.put("/help/", page("Help.", *links, "old", "copy", "menu", "draft", "away", "http://[broken"))
    site.put("/help/fees", page("Fees.", "/help/", "deep"))
    site.put("/help/copy", page("Fees."))
    site.put("/help/menu", page("", "behind-menu"))
    site.put("/help/draft", "<meta name=ROBOTS content=noindex>" + page("Draft."))
    site.put("/help/old", status=302, Location="/help/staff")
    site.put("/help/away", status=302, Location="http://127.0.0.1:1/")
    site.put("/files/a.txt", "Terms.", "text/plain")
    for path in ("/help/deep", "/help/behind-menu", "/help/staff", "/shop"):
        site.put(path, page(path))
    read = ["/help/", "/help/fees", "/files/a.txt", "/help/deep", "/help/behind-menu"]
    assert crawled(f"{site.url}/help/", tmp_path) == dict.fromkeys(read, "")
    assert not {"/help/staff", "/shop", "/help/logo.png"} & set(site.paths)


def test_the_sitemap_that_robots_txt_names_is_preferred_to_links(site, tmp_path):
    sitemap = site.sitemap("/map.xml", [site.put("/a", page("A.", "/b")), site.put("/c", page("C."))])
    site.put("/robots.txt", f"Sitemap: {sitemap}\nUser-agent: voice-rag\nDisallow: /c", "text/plain")
    assert crawled(site.put("/", page("Home.", "/b")), tmp_path) == {"/a": ""}


@pytest.mark.parametrize(
    ("robots", "status", "cause"),
    [("User-agent: *\nDisallow: /", 200, "does not allow"), ("", 500, "robots.txt, the server answered 500")],
)
def test_a_site_that_forbids_crawling_or_cannot_say_is_left_alone(site, tmp_path, robots, status, cause):
    site.put("/robots.txt", robots, "text/plain", status)
    assert cause in crawled(site.put("/", page("Home.")), tmp_path)["/"]
    assert site.paths == ["/robots.txt"]


def test_a_crawl_stops_at_its_limit_and_says_so(site, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "SITE_PAGES", 3)
    for number in range(9):
        site.put(f"/{number}", page(f"Day {number}.", f"/{number + 1}"))
    found = crawled(site.put("/", page("Home.", "/0")), tmp_path)
    assert list(found) == ["/", "/0", "/1", "/2"] and "limit of 3 pages" in found["/2"]


def test_a_refresh_drops_pages_that_are_gone_but_not_those_behind_a_failure(settings, site):
    home = site.put("/", page("Home.", "/hub", "/offer"))
    site.put("/hub", page("Hub.", "/leaf"))
    site.put("/leaf", page("Leaf."))
    site.put("/offer", page("Offer."))
    job = Job(settings, [home], site=True, always_served=True)
    assert {outcome.status for outcome in job.wait()} == {"added"}
    assert job.progress == Step("embedding", 4, 4)

    site.put("/hub", status=500)
    site.put("/offer", status=404)
    assert statuses(sync(settings, [home])) == {
        "": "unchanged",
        "hub": "failed",
        "leaf": "skipped",
        "offer": "removed",
    }
    assert len(documents(settings, places=["/elsewhere"])) == 3


@pytest.fixture
def names(monkeypatch):
    """Made-up names, resolved here. 127.0.0.1 plays a public address, so nothing leaves this machine."""
    answers = {}
    monkeypatch.setattr(
        public, "resolve", lambda host: answers[host].pop(0) if answers[host][1:] else answers[host][0]
    )
    monkeypatch.setattr(public, "is_public", lambda address: address == "127.0.0.1")
    return answers


@pytest.mark.parametrize("host", ["127.0.0.1", "localhost", "[::ffff:127.0.0.1]"])
def test_a_typed_address_cannot_reach_this_machine(site, tmp_path, host):
    site.put("/", page("Private."))
    assert (
        "not a public address"
        in crawled(f"http://{host}:{site.server_port}/", tmp_path, public_only=True)["/"]
    )
    assert not site.requests


def test_a_public_site_is_asked_by_its_name_at_the_address_that_was_checked(site, tmp_path, names):
    names["bank.test"] = [["127.0.0.1"]]
    site.put("/", page("Home."))
    assert crawled(f"http://bank.test:{site.server_port}/", tmp_path, public_only=True) == {"/": ""}
    assert {request["Host"] for request in site.requests} == {f"bank.test:{site.server_port}"}


def test_no_redirect_sitemap_entry_or_later_answer_leads_to_a_private_address(site, tmp_path, names):
    bank, inside = (f"http://{host}:{site.server_port}" for host in ("bank.test", "www.bank.test"))
    names |= {"bank.test": [["127.0.0.1"]], "www.bank.test": [["127.0.0.1", "::1"]]}
    site.put("/private", page("Private."))
    site.put("/go", status=302, Location=f"{inside}/private")
    site.sitemap("/sitemap.xml", [f"{bank}/go", f"{inside}/private"])
    found = crawled(f"{bank}/sitemap.xml", tmp_path, public_only=True)
    assert [*found] == ["/go", "/private"] and all("not a public address" in why for why in found.values())

    names["bank.test"] = [["127.0.0.1"], ["::1"]]
    assert "not a public address" in crawled(f"{bank}/private", tmp_path, public_only=True)["/private"]
    assert "/private" not in site.paths


def test_which_addresses_are_public():
    """No request is made."""
    private = "10.0.0.1 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1 127.9.9.9"
    private += " :: ::1 fe80::1%1 fd00::1 fec0::1 ::ffff:10.0.0.1 64:ff9b::10.0.0.1 2002:a00:1::"
    assert not [address for address in private.split() if public.is_public(address)]
    assert all(map(public.is_public, ["93.184.216.34", "2606:2800:220:1::1", "64:ff9b::93.184.216.34"]))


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
