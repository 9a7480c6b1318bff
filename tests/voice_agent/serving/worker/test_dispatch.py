import pytest
from livekit.protocol.agent import Job
from livekit.protocol.models import Room

from voice_agent.errors import VoiceRagError
from voice_agent.serving.worker.dispatch import room_filter

SALES = '{"filter": {"team": "sales"}}'


@pytest.mark.parametrize(
    ("metadata", "expected"),
    [
        ("", {}),
        ('{"customer": 7}', {}),
        (SALES, {"team": "sales"}),
        ('{"filters": {"year": 2026}}', {"year": "2026"}),
    ],
)
def test_the_filter_comes_from_the_dispatch(metadata, expected):
    job = Job(agent_name="voice-rag", metadata=metadata, room=Room(metadata="another program's note"))
    assert room_filter(job, {}) == expected


@pytest.mark.parametrize(
    "metadata", ["team=sales", '{"filter": "team=sales"}', '{"filter": {"team": ["a"]}}', SALES[:-1], "[]"]
)
def test_a_filter_that_cannot_be_read_refuses_the_room(metadata):
    with pytest.raises(VoiceRagError, match="not JSON such as"):
        room_filter(Job(agent_name="voice-rag", metadata=metadata), {})


def test_a_filter_that_a_caller_could_shed_by_rejoining_refuses_the_room():
    with pytest.raises(VoiceRagError, match="LIVEKIT_AGENT_NAME"):
        room_filter(Job(metadata=SALES), {})
    with pytest.raises(VoiceRagError, match="metadata of the dispatch"):
        room_filter(Job(agent_name="voice-rag", room=Room(metadata=SALES)), {})


def test_a_worker_with_no_name_serves_a_filter_that_it_already_has():
    assert room_filter(Job(metadata=SALES), {"team": "sales", "year": "2026"}) == {"team": "sales"}
