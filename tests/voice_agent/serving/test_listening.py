import pytest

from voice_agent.errors import UsageError
from voice_agent.serving.listening import listen_for_page, local_url
from voice_agent.settings.web import WebSettings


def test_the_page_listens_on_loopback_and_names_a_port_in_use():
    with listen_for_page(WebSettings(), 0) as first:
        port = first.getsockname()[1]
        assert local_url(first) == f"http://127.0.0.1:{port}" and first.getsockname()[0] == "127.0.0.1"
        with pytest.raises(UsageError, match=f"Port {port} is in use.*--port"):
            listen_for_page(WebSettings(), port)


@pytest.mark.parametrize(
    "wider", [{"host": "0.0.0.0"}, {"host": "::"}, {"public_url": "https://ask.example"}]
)
def test_reaching_beyond_this_machine_needs_an_access_key(wider):
    with pytest.raises(UsageError, match="VOICE_RAG_ACCESS_KEY"):
        listen_for_page(WebSettings(**wider), 0)
