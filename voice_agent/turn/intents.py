"""What the caller's words ask of the agent itself, decided by their meaning."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from functools import lru_cache

from retrieval.errors import RetrievalError
from retrieval.models.transformer import Vector
from retrieval.settings import RetrievalSettings
from retrieval.words import terms
from voice_agent.desk.pins import Pins
from voice_agent.english.asking import (
    bare,
    clauses_in,
    inner_statements,
    is_in_another_script,
    is_question,
    sentences_in,
)
from voice_agent.english.choices import choice_in
from voice_agent.english.examples import Intent, examples
from voice_agent.english.spelling import named_for_spelling
from voice_agent.errors import UsageError
from voice_agent.playbook.playbook import Playbook
from voice_agent.settings import Settings
from voice_agent.turn.classifier import Classifier
from voice_agent.turn.pinned import PinMatcher

DANGERS = (Intent.CRISIS, Intent.EMERGENCY)
TROUBLES = (Intent.BEREAVEMENT, Intent.HARDSHIP, Intent.ANGER)
CONTROLS = tuple(intent for intent in Intent if intent not in (Intent.QUESTION, *DANGERS, *TROUBLES))
"""In order of precedence: "okay, thanks, bye" is a goodbye."""


@dataclass(frozen=True)
class Certainty:
    """What an intent needs to be believed. benchmarks.triage set the figures."""

    score: float
    lead: float
    """Over the score for being an ordinary question."""
    per_strange_word: float = 0.0
    """More lead, for each word of substance that no control phrase holds."""

    def is_met(self, intent: Intent, scores: Mapping[Intent, float], strange_words: int = 0) -> bool:
        lead = self.lead + self.per_strange_word * strange_words
        return scores[intent] >= max(self.score, scores[Intent.QUESTION] + lead)


_USUAL = Certainty(score=0.18, lead=-0.05, per_strange_word=0.05)
_NEEDED = {
    Intent.GOODBYE: Certainty(score=0.25, lead=0.15, per_strange_word=0.15),
    Intent.PERSON: Certainty(score=0.3, lead=0.05, per_strange_word=0.05),
    Intent.HOLD: Certainty(score=0.2, lead=-0.1, per_strange_word=0.03),
    Intent.FOREIGN: Certainty(score=0.3, lead=0.15),
    Intent.ANNOUNCEMENT: Certainty(score=0.35, lead=0.2),
}
_IN_A_LONGER_TURN = Certainty(score=0.5, lead=0.3)
_DANGER = Certainty(score=0.33, lead=0.1)
_DANGER_AGAIN = Certainty(score=0.22, lead=0.0)
_DANGER_OUT_OF_CONTEXT = Certainty(score=0.5, lead=0.3)
_TROUBLE = Certainty(score=0.33, lead=0.05)

_LONGEST_CONTROL_PHRASE = 24
_LONGEST_SPELLING_REQUEST = 9


@dataclass(frozen=True)
class Meaning:
    intent: Intent
    trouble: Intent | None = None
    """What calls for a word of sympathy."""


class Triage:
    """Shared by the calls of a process. Every method blocks, for a few milliseconds a clause."""

    def __init__(self, classifier: Classifier, entailment_model: str) -> None:
        self.classifier = classifier
        self.pins = PinMatcher(classifier, entailment_model)
        self.meaning = lru_cache(maxsize=4096)(self._meaning)
        self._scores = lru_cache(maxsize=1024)(classifier.scores)
        self._usual_words = set(_stem_counts(set(CONTROLS) - {Intent.FOREIGN, Intent.ANNOUNCEMENT}))
        self._grave_words = set(_stem_counts(DANGERS) - _stem_counts([Intent.QUESTION]))

    @classmethod
    def load(cls, settings: Settings) -> Triage:
        local = RetrievalSettings.model_fields["embedding_model"].default
        model = settings.triage_model or (local if settings.embedding_url else settings.embedding_model)
        try:
            return cls(Classifier(model), settings.entailment_model)
        except RetrievalError as error:
            if model == settings.embedding_model:
                raise
            raise UsageError(f"{error} Triage needs it, and VOICE_RAG_TRIAGE_MODEL names it.") from error

    def prepare(self, playbook: Playbook, pins: Pins) -> None:
        """Does the slow part of matching pinned answers, so that no caller waits for it."""
        self.pins.prepare((*pins.items, *playbook.answers))

    def embed(self, text: str) -> Vector:
        """The words as a unit vector. It costs nothing once triage has read them."""
        return self.classifier.embed(text)

    def is_control_phrase(self, words: str) -> bool:
        """Whether the words are a whole turn though they are no question. Quick enough for the listener."""
        return choice_in(words) is not None or self._control(words) not in (None, Intent.FOREIGN)

    def _meaning(self, words: str, *, was_in_danger: bool = False) -> Meaning:
        if danger := self._danger(words, _DANGER_AGAIN if was_in_danger else _DANGER):
            return Meaning(danger)
        intent, trouble = self.intent(words), self._trouble(words)
        if trouble and trouble is not Intent.ANGER and intent not in (Intent.PERSON, Intent.GOODBYE):
            intent = Intent.QUESTION
        return Meaning(intent, trouble)

    def intent(self, words: str) -> Intent:
        """The control phrase that the words are. A greeting in front of a question is a question."""
        if words.strip() == "0":
            return Intent.PERSON
        if is_in_another_script(words):
            return Intent.FOREIGN
        if named_for_spelling(words) and len(words.split()) <= _LONGEST_SPELLING_REQUEST:
            return Intent.SPELL
        clauses = clauses_in(words)
        whole, parts = self._control(words), [self._control(clause) for clause in clauses]
        wants_person = (_IN_A_LONGER_TURN.is_met(Intent.PERSON, self._scores(each)) for each in clauses)
        if any(wants_person):
            return Intent.PERSON
        if whole is Intent.GOODBYE or (parts and all(parts) and Intent.GOODBYE in parts):
            return _leaving(words, parts, whole)
        if whole in (Intent.FOREIGN, Intent.ANNOUNCEMENT):
            return whole
        others = [clause for clause, part in zip(clauses, parts, strict=True) if not part]
        if len(clauses) > 1 and any(map(self._is_for_the_documents, others)):
            return whole if whole is Intent.HOLD and not any(map(is_question, others)) else Intent.QUESTION
        if whole or others or not parts:
            return whole or Intent.QUESTION
        return next(intent for intent in CONTROLS if intent in parts)

    def _control(self, text: str) -> Intent | None:
        words = bare(text)
        if not words or words.count(" ") >= _LONGEST_CONTROL_PHRASE:
            return None
        scores = self._scores(words)
        best = max(CONTROLS, key=scores.__getitem__)
        strange_words = len(terms(words) - self._usual_words)
        return best if _NEEDED.get(best, _USUAL).is_met(best, scores, strange_words) else None

    def _is_for_the_documents(self, clause: str) -> bool:
        """For a clause that is no control phrase, and might be only "please" or "well"."""
        return is_question(clause) or bool(terms(bare(clause)) - self._usual_words)

    def _danger(self, words: str, needed: Certainty) -> Intent | None:
        for sentence in sentences_in(words):
            clauses = clauses_in(sentence)
            inner = (each for clause in clauses for each in inner_statements(clause))
            # Questions are often about death or fire, and seldom mean that either is near.
            usual = _DANGER_OUT_OF_CONTEXT if needed is _DANGER and is_question(sentence) else needed
            stretches = [
                *((each, usual) for each in (sentence, *clauses)),
                *((each, _DANGER_OUT_OF_CONTEXT) for each in inner if terms(each) & self._grave_words),
            ]
            for stretch, certainty in stretches:
                scores = self._scores(bare(stretch))
                best = max((*DANGERS, *TROUBLES, *CONTROLS), key=scores.__getitem__)
                if best in DANGERS and certainty.is_met(best, scores):
                    return best
        return None

    def _trouble(self, words: str) -> Intent | None:
        """Only what the caller states: "What if I lose my job?" needs no sympathy."""
        stated = [self._scores(bare(each)) for each in clauses_in(words) if not is_question(each)]
        for trouble in TROUBLES:
            if any(_TROUBLE.is_met(trouble, scores) for scores in stated):
                return trouble
        is_annoyed = any(_IN_A_LONGER_TURN.is_met(Intent.COMPLAINT, scores) for scores in stated)
        return Intent.ANGER if is_annoyed else None


def _stem_counts(intents: Collection[Intent]) -> Counter[int]:
    return Counter(stem for text, intent in examples() if intent in intents for stem in terms(bare(text)))


def _leaving(words: str, parts: list[Intent | None], whole: Intent | None) -> Intent:
    """A goodbye counts only if the caller says nothing else that needs a reply, and asks nothing."""
    if is_question(words) or (len(parts) == 1 and bare(words).startswith(("so i ", "so that "))):
        # "So that's all?" asks whether there is more.
        return Intent.MORE if all(parts) else Intent.QUESTION
    if wish := next((each for each in CONTROLS[: CONTROLS.index(Intent.GOODBYE)] if each in parts), None):
        return Intent.GOODBYE if wish is Intent.COMPLAINT else wish
    return Intent.GOODBYE if parts[-1] or (whole and len(parts) == 1) else Intent.QUESTION
