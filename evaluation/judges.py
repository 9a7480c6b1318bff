"""MLflow's own scorers, put to one answer."""

import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from statistics import fmean

from mlflow.entities import Feedback, Span, Trace, TraceData, TraceInfo, TraceLocation, TraceState
from mlflow.genai.scorers import Correctness, RetrievalGroundedness, RetrievalRelevance

from evaluation.questions import Question
from evaluation.results import Outcome, Verdict

_SCORES = {"yes": 1.0, "no": 0.0}


class Judge:
    """Reads the provider's key and URL from the environment, as MLflow does."""

    def __init__(self, model: str) -> None:
        uri = model if ":/" in model else f"openai:/{model}"
        self._correctness = Correctness(model=uri)
        self._groundedness = RetrievalGroundedness(model=uri)
        self._relevance = RetrievalRelevance(model=uri)  # type: ignore[no-untyped-call]

    def __call__(self, question: Question, outcome: Outcome) -> dict[str, Verdict]:
        earlier = "".join(f"{line.role}: {line.text}\n" for line in question.history)
        asked = (f"{earlier}user: " if earlier else "") + (question.question or outcome.transcript)
        trace = _trace(asked, outcome)
        jobs: dict[str, Callable[[], object]] = {}
        if question.should_answer and (question.answer or question.facts):
            facts = [fact.replace("|", ", or ") for fact in question.facts]
            expected = {"expected_facts": facts} if facts else {"expected_response": question.answer}
            jobs["judge_correctness"] = lambda: self._correctness(
                inputs={"question": asked}, outputs=outcome.answer, expectations=expected
            )
        if outcome.passages and outcome.status == "answered":
            jobs["judge_groundedness"] = lambda: self._groundedness(trace=trace)
        if outcome.passages and question.should_answer is not False:
            jobs["judge_relevance"] = lambda: self._relevance(trace=trace)
        with ThreadPoolExecutor() as threads:
            return dict(zip(jobs, threads.map(_verdict, jobs.values()), strict=True))


def _verdict(job: Callable[[], object]) -> Verdict:
    try:
        given = job()
    except Exception as error:
        return Verdict(error=" ".join(str(error).split())[:300] or type(error).__name__)
    # MLflow's own mean over passages takes an error for a "no", so the single verdicts are read instead.
    feedbacks: list[Feedback] = given if isinstance(given, list) else [given]  # type: ignore[list-item]
    feedbacks = [feedback for feedback in feedbacks if not feedback.name.endswith("/precision")]
    for feedback in feedbacks:
        if feedback.error or feedback.value not in _SCORES:
            return Verdict(
                error=feedback.error_message or f"the judge said {feedback.value!r}, not yes or no"
            )
    if not feedbacks:
        return Verdict(error="the judge gave no verdict")
    rationale = "\n".join(feedback.rationale or "" for feedback in feedbacks)
    return Verdict(score=fmean(_SCORES[str(feedback.value)] for feedback in feedbacks), rationale=rationale)


def _trace(asked: str, outcome: Outcome) -> Trace:
    """Built in memory, because the stored trace is masked, and may have no words or be in another backend."""
    documents = [
        {"page_content": f"{p.heading}\n{p.text}", "metadata": {"doc_uri": p.source}}
        for p in outcome.passages
    ]
    trace_id = f"tr-{outcome.trace_id}"

    def span(number: int, span_type: str, outputs: object) -> Span:
        attributes = {
            "traceRequestId": trace_id,
            "spanType": span_type,
            "spanInputs": asked,
            "spanOutputs": outputs,
        }
        return Span.from_dict(
            {
                "trace_id": trace_id,
                "span_id": f"{number:016x}",
                "parent_span_id": f"{number - 1:016x}" if number > 1 else None,
                "name": span_type,
                "start_time_unix_nano": number,
                "status": {"code": "STATUS_CODE_OK"},
                "attributes": {f"mlflow.{name}": json.dumps(value) for name, value in attributes.items()},
            }
        )

    info = TraceInfo(trace_id, TraceLocation.from_experiment_id("0"), 0, TraceState.OK)
    return Trace(info, TraceData([span(1, "AGENT", outcome.answer), span(2, "RETRIEVER", documents)]))
