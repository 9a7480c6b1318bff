"""Whether a tool's result bears out "I've sent that" or "you're approved"."""

import re
from collections.abc import Sequence

from voice_agent.checking.entailment import EntailmentModel
from voice_agent.checking.evidence import Stems, as_prose, stems
from voice_agent.checking.meaning import LIKELY, UNLIKELY
from voice_agent.checking.verdict import Verdict

_ACKNOWLEDGES = r"(?i)\b(?:ok|okay|done|success\w*|true|confirmed|completed?)\b"
_FAILS = r"(?i)\b(?:error|fail\w*|false|unable|cannot|not|no)\b|n't"
_OWN_DEED = r"(?i)\W*(?:(?:and|so|but) )?(?:I|we|let me|(?:\S+ ){0,2}done\b)\b"
_SHORT_RESULT_WORDS = 10
_ENVELOPE = stems("status result code id reference number request")


def _subject_of_success(result: str) -> Stems | None:
    """What a short report of success is about, which may be nothing. None for any other result."""
    if len(result.split()) > _SHORT_RESULT_WORDS or not re.search(_ACKNOWLEDGES, result):
        return None
    return stems(re.sub(rf"{_ACKNOWLEDGES}|\S*\d\S*", "", result)) - _ENVELOPE


def as_evidence(tool: str, result: str) -> str:
    """A bare "ok" speaks only for what its tool is called: "update address: ok"."""
    prose = as_prose(result)
    return f"{tool.replace('_', ' ')}: {prose}" if _subject_of_success(prose) == frozenset() else result


def judge_deed(model: EntailmentModel, deed: str, results: Sequence[str]) -> Verdict:
    """`results` are in prose. A success bears out what the agent did, but not what the caller now is."""
    best = Verdict("claim", "no tool result says that this was done", score=0.0)
    for result in sorted(results, key=lambda each: -len(stems(each) & stems(deed)))[:2]:
        reading = model.infer(result, deed)
        is_acknowledged = re.match(_OWN_DEED, deed) and stems(deed) & (_subject_of_success(result) or set())
        is_alike = stems(deed) & stems(result) and reading.entailed >= UNLIKELY > reading.contradicted
        is_bare_done = not stems(deed) - stems("done")
        if reading.entailed >= LIKELY or (
            (is_acknowledged or is_alike or is_bare_done) and not re.search(_FAILS, result)
        ):
            return Verdict("claim", evidence=result, score=reading.entailed)
        best = Verdict("claim", best.objection, evidence=result, score=reading.entailed)
    return best
