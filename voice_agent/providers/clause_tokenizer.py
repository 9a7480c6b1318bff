"""Lets each clause through to a synthesiser at once. LiveKit's own tokenizers wait for the next sentence."""

from livekit.agents.tokenize import SentenceStream, SentenceTokenizer, TokenData


class ClauseTokenizer(SentenceTokenizer):
    def tokenize(self, text: str, *, language: str | None = None) -> list[str]:
        return [text]

    def stream(self, *, language: str | None = None) -> SentenceStream:
        return _Clauses()


class _Clauses(SentenceStream):
    def push_text(self, text: str) -> None:
        self._event_ch.send_nowait(TokenData(token=text.strip()))

    def flush(self) -> None:
        """Nothing is ever held."""

    def end_input(self) -> None:
        self._do_close()

    async def aclose(self) -> None:
        self._do_close()
