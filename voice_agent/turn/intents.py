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
    assertions_in,
    bare,
    clauses_in,
    inner_statements,
    is_in_another_script,
    is_question,
    is_supposed,
    leads_on,
    sentences_in,
    without_particulars,
)
from voice_agent.english.choices import choice_in
from voice_agent.english.examples import Intent, examples
from voice_agent.english.spelling import named_for_spelling
from voice_agent.errors import UsageError
from voice_agent.playbook.playbook import Playbook
from voice_agent.settings import Settings
from voice_agent.turn.classifier import Classifier
from voice_agent.turn.likeness import Pinned
from voice_agent.turn.pinned import Match, PinMatcher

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
_ALARM_IN_ALL, _ALARM_IN_A_CLAUSE, _ALARM_IN_DOUBT = 0.23, 0.38, 0.47
_AFTER_A_CRISIS = 0.12
"""How much less alarm it takes in the next turn."""
_FAMILIAR = 0.82
_TROUBLE = Certainty(score=0.33, lead=0.05)

_MAY_BE_PINNED = (
    *(Intent.QUESTION, Intent.IDENTITY, Intent.TOPICS, Intent.CHAT),
    *(Intent.RECORDING, Intent.LANGUAGE, Intent.PRESENCE),
)
"""The operator's answer is said in place of ours to these. Other intents yield only to a pin's own words."""

_LONGEST_CONTROL_PHRASE = 24
_LONGEST_SPELLING_REQUEST = 9
_MOST_STRANGE_WORDS = 1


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
        self._person_words = set(_stem_counts([Intent.PERSON]) - _stem_counts([Intent.QUESTION]))
        self._troubled_words = set(_stem_counts(TROUBLES))
        self._grave_words = set(_stem_counts(DANGERS) - _stem_counts([Intent.QUESTION]))

    @classmethod
    def load(cls, settings: Settings) -> Triage:
        local = RetrievalSettings.model_fields["embedding_model"].default
        model = settings.triage_model or (local if settings.embedding_url else settings.embedding_model)
        try:
            return cls(Classifier(model), settings.second_opinion_model)
        except RetrievalError as error:
            if model == settings.embedding_model:
                raise
            raise UsageError(f"{error} Triage needs it, and VOICE_RAG_TRIAGE_MODEL names it.") from error

    def prepare(self, playbook: Playbook, pins: Pins, *, is_sample: bool = False) -> None:
        """Does the slow part of matching pinned answers, so that no caller waits for it.

        A first try of the sample does not download the entailment model unless a question needs it.
        """
        self.pins.index((*pins.items, *playbook.answers))
        if pins.items or (playbook.answers and not is_sample):
            self.pins.load_model()

    def pin(self, words: str, pins: tuple[Pinned, ...]) -> Match | None:
        """The pinned answer that the words ask for."""
        return self.pins.match(
            words, pins, reworded=self.meaning(words, was_in_danger=False).intent in _MAY_BE_PINNED
        )

    def embed(self, text: str) -> Vector:
        """The words as a unit vector. It costs nothing once triage has read them."""
        return self.classifier.embed(text)

    def is_control_phrase(self, words: str) -> bool:
        """Whether the words are a whole turn though they are no question. Quick enough for the listener."""
        if leads_on(words) or len(terms(bare(words)) - self._usual_words) > _MOST_STRANGE_WORDS:
            return False
        if choice_in(words):
            return True
        # A doubt here costs only a longer wait, and a mistake cuts the caller off.
        intent = self._control(words)
        if not intent or intent is Intent.FOREIGN:
            return False
        return self.classifier.nearest(words, intent) >= _FAMILIAR

    def _meaning(self, words: str, *, was_in_danger: bool = False) -> Meaning:
        if danger := self._danger(words, _AFTER_A_CRISIS if was_in_danger else 0):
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
        if any(map(self._wants_person, clauses)):
            return Intent.PERSON
        if whole is Intent.GOODBYE or (parts and all(parts) and Intent.GOODBYE in parts):
            return _leaving(words, parts, whole)
        if whole in (Intent.FOREIGN, Intent.ANNOUNCEMENT):
            return whole
        others = [clause for clause, part in zip(clauses, parts, strict=True) if not part]
        if Intent.HOLD in parts and all(map(self._is_a_reason_to_hold, others)) and not is_question(words):
            others = []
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
        # A plain yes or no at the start settles which of the two the rest is.
        ruled_out = {"yes": Intent.NO, "no": Intent.YES}.get(words.partition(" ")[0])
        best = max((each for each in CONTROLS if each is not ruled_out), key=scores.__getitem__)
        strange_words = len(terms(words) - self._usual_words)
        return best if _NEEDED.get(best, _USUAL).is_met(best, scores, strange_words) else None

    def _wants_person(self, clause: str) -> bool:
        """Whatever else the caller says, and whatever they want the person for."""
        request = without_particulars(clause)
        stretches = [bare(clause), *([request] if terms(request) & self._person_words else [])]
        return any(_IN_A_LONGER_TURN.is_met(Intent.PERSON, self._scores(each)) for each in stretches)

    def _is_a_reason_to_hold(self, clause: str) -> bool:
        """As "let me find my loan number" is, after "just a second"."""
        return self._scores(bare(clause))[Intent.HOLD] >= _NEEDED[Intent.HOLD].score

    def _is_for_the_documents(self, clause: str) -> bool:
        """For a clause that is no control phrase, and might be only "please" or "well"."""
        return is_question(clause) or bool(terms(bare(clause)) - self._usual_words)

    def _danger(self, words: str, allowance: float) -> Intent | None:
        """The words are read whole and in pieces, since what else they say would drown a short remark."""
        clauses = clauses_in(words)
        inner = [*assertions_in(words), *(each for clause in clauses for each in inner_statements(clause))]
        parts = clauses if len(sentences := sentences_in(words)) == 1 else [*sentences, *clauses]
        is_routine = len(clauses) > 1 and all(map(self._control, clauses))  # "No, I'm all good, goodbye."
        stretches = [
            (words, _ALARM_IN_DOUBT if is_routine else _ALARM_IN_ALL),
            *((each, _ALARM_IN_A_CLAUSE) for each in parts),
            *((each, _ALARM_IN_DOUBT) for each in inner if terms(each) & self._grave_words),
        ]
        for stretch, needed in stretches:
            # Questions are often about death or fire, and seldom mean that either is near.
            danger, alarm = self._alarm(bare(stretch))
            if alarm + allowance >= (_ALARM_IN_DOUBT if is_question(stretch) else needed):
                return danger
        return None

    def _alarm(self, words: str) -> tuple[Intent, float]:
        """Odd words score a little for danger by being like nothing else, so a like example counts too."""
        scores = self._scores(words)
        danger = max(DANGERS, key=scores.__getitem__)
        rival = max(score for intent, score in scores.items() if intent not in DANGERS)
        return danger, scores[danger] + (self.classifier.nearest(words, danger) - 0.5 - max(rival, 0)) / 2

    def _trouble(self, words: str) -> Intent | None:
        """Only what the caller states: "What if I lose my job?" needs no sympathy."""
        clauses = [each for each in clauses_in(words) if not is_question(each) and not is_supposed(each)]
        pieces = [each for each in assertions_in(words) if terms(each) & self._troubled_words]
        stated = [self._scores(bare(each)) for each in (*clauses, *pieces)]
        for trouble in TROUBLES:
            if any(_TROUBLE.is_met(trouble, scores) for scores in stated):
                return trouble
        is_annoyed = any(_IN_A_LONGER_TURN.is_met(Intent.COMPLAINT, scores) for scores in stated)
        return Intent.ANGER if is_annoyed else None


def _stem_counts(intents: Collection[Intent]) -> Counter[int]:
    return Counter(stem for text, intent in examples() if intent in intents for stem in terms(bare(text)))


def _leaving(words: str, parts: list[Intent | None], whole: Intent | None) -> Intent:
    """A goodbye counts only if the caller says nothing else that needs a reply, and asks nothing."""
    if is_question(words) or (len(parts) == 1 and bare(words).startswith(("so i ", "so we ", "so that "))):
        # "So that's all?" asks whether there is more.
        return Intent.MORE if all(parts) else Intent.QUESTION
    if wish := next((each for each in CONTROLS[: CONTROLS.index(Intent.GOODBYE)] if each in parts), None):
        return Intent.GOODBYE if wish is Intent.COMPLAINT else wish
    return Intent.GOODBYE if parts[-1] or (whole and len(parts) == 1) else Intent.QUESTION
