"""Adding questions to a set, from the documents and from callers' thumbs."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from evaluation import drafts
from evaluation.results import Passage
from retrieval.filters import Scope, parse_boundary
from retrieval.stores.shelf import open_shelf
from telemetry.history import past_turns
from voice_agent.errors import UsageError, VoiceRagError
from voice_agent.sample import own_or_sample
from voice_agent.settings import Settings

_EARLIER_TURNS = 4


def add_cases(settings: Settings, path: Path, count: int, from_feedback: bool) -> int:
    drafts.check_appendable(path)
    rows = _drafted(settings, count) if count else []
    return drafts.append(path, [*rows, *(_complaints(settings) if from_feedback else ())])


def _complaints(settings: Settings) -> Iterator[drafts.Row]:
    calls: dict[str, list[tuple[str, str]]] = defaultdict(list)
    for turn in past_turns(settings, settings.home):
        earlier = calls[turn.call_id]
        if turn.helpful is False and turn.question:
            yield drafts.complaint(turn.trace_id, turn.question, turn.answer, earlier[-_EARLIER_TURNS:])
        earlier.append((turn.question, turn.answer))


def _passages(settings: Settings, count: int) -> Iterator[Passage]:
    """Spread evenly over the documents that a call may search, and within each."""
    chosen = own_or_sample(settings)
    scope = Scope().narrowed(parse_boundary(chosen.filter))
    with closing(open_shelf(chosen)) as shelf:
        snapshot = shelf.open()
        if not (sources := sorted(snapshot.contents(scope).sources)):
            raise UsageError("No ingested document is there to draft from. Check `voice-rag docs list`.")
        shares = Counter(sources[n * len(sources) // count] for n in range(count))
        for source, share in shares.items():
            found = snapshot.passages(source)
            for place in sorted(
                {(2 * n + 1) * len(found) // (2 * share) for n in range(share)} if found else ()
            ):
                yield Passage(source, found[place].heading, found[place].text)


def _drafted(settings: Settings, count: int) -> list[drafts.Row]:
    passages = list(_passages(settings, count))
    if not settings.openai_api_key and not settings.openai_base_url:
        return drafts.draft(passages)

    from openai import OpenAI, OpenAIError

    with OpenAI(api_key=settings.openai_key, base_url=settings.openai_url, timeout=60) as client:

        def complete(prompt: str) -> str:
            reply = client.chat.completions.create(
                model=settings.llm_model, messages=[{"role": "user", "content": prompt}]
            )
            return reply.choices[0].message.content or ""

        try:
            return drafts.draft(passages, complete)
        except OpenAIError as error:
            raise VoiceRagError(
                f"{settings.llm_model} could not draft questions ({type(error).__name__}). "
                "Run `voice-rag doctor`."
            ) from error
