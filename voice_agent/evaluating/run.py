"""A question set, put to the call that production runs."""

import asyncio
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from pathlib import Path, PurePath
from typing import Self

from rich.console import Console
from rich.progress import Progress as ProgressBar

from evaluation.questions import Question
from evaluation.results import Outcome, Passage, Result, Verdict
from evaluation.runner import Progress, Runner
from evaluation.scorecard import Scorecard, misses
from retrieval.types import Message
from telemetry.assessment import Assessment
from telemetry.errors import TelemetryError
from telemetry.privacy import public_text
from telemetry.redaction import mask_keys
from telemetry.runs import Run, record_run
from telemetry.scores import groundedness
from telemetry.serve import QUIET_MLFLOW
from telemetry.server import Address, MlflowServer
from telemetry.turn import Turn
from voice_agent.call.ask import ask
from voice_agent.checking.figures import unsupported_figures
from voice_agent.errors import UsageError, VoiceRagError
from voice_agent.evaluating.staleness import require_fresh_index
from voice_agent.runtime import Runtime
from voice_agent.sample import HANDBOOK
from voice_agent.settings import Settings

# The scores shown beside each trace in MLflow. Live turns' own scores are there already.
_PER_TRACE = ("mrr", "evidence", "facts", "offers_taken", "pinned")
_ORIGIN = "eval"


class Evaluation:
    def __init__(
        self, runtime: Runtime, questions: Sequence[Question], spoken: bool, judge: str | None
    ) -> None:
        self._runtime, self._spoken = runtime, spoken
        self._questions = [*questions, *_pinned(runtime)]
        privacy = runtime.tracing.privacy
        self._runner = Runner(
            self._ask,
            lambda text, public: privacy.text(text, public=public),
            privacy.error,
            _judge(runtime.settings, judge) if judge else None,
        )
        self._params = {
            "questions": str(len(self._questions)),
            "spoken": str(spoken).lower(),
            "judge": judge or "none",
            "index_generation": runtime.library.generation or "unknown",
            "documents": "the sample" if runtime.using_sample else "your own",
            "answerer": runtime.settings.llm_model if runtime.has_model else "quoting answerer",
            "playbook": runtime.playbook.version or "none",
        }
        setup = f"{self._params} {runtime.settings.model_dump_json()}"
        self.progress = Progress(runtime.settings.home / "evaluations", self._questions, setup)
        runtime.tracing.origin = _ORIGIN

    @classmethod
    @contextmanager
    def open(
        cls, settings: Settings, questions: Sequence[Question], *, spoken: bool, judge: str | None
    ) -> Iterator[Self]:
        require_fresh_index(settings)
        with Runtime.open(
            settings, speech=spoken or any(question.audio for question in questions)
        ) as runtime:
            runtime.print_parts()
            _require_what_was_asked_for(runtime, questions)
            yield cls(runtime, questions, spoken, judge)

    def ask_all(self, *, fresh: bool) -> list[Result]:
        if fresh:
            self.progress.discard()
        if done := len(self.progress.read()):
            print(
                f"Resuming: {done} of {len(self._questions)} are done. --fresh starts again.", file=sys.stderr
            )

        async def collect() -> list[Result]:
            results = []
            with ProgressBar(
                console=Console(stderr=True), transient=True, disable=not sys.stderr.isatty()
            ) as bar:
                task = bar.add_task("Asking", total=len(self._questions))
                async for result in self._runner.run(self._questions, self.progress):
                    results.append(result)
                    bar.advance(task)
            return results

        try:
            return asyncio.run(collect())
        except KeyboardInterrupt:
            raise VoiceRagError("Interrupted. The same command resumes from here.") from None

    async def _ask(self, question: Question) -> Outcome:
        history = [Message(line.role, line.text) for line in question.history]
        spoken = self._spoken and not question.audio
        self._runtime.forget()  # No question gets an earlier one's answer, or pays for its outage.
        asked = question.audio or question.question
        turn = (await ask(self._runtime, asked, history=history, spoken=spoken, origin=_ORIGIN)).turn
        given = [turn.question, *(line.text for line in history), *(call.output for call in turn.tool_calls)]
        given.append(public_text(turn))
        return Outcome(
            trace_id=turn.trace_id,
            transcript=turn.question,
            answer=turn.answer,
            status=turn.status,
            passages=tuple(Passage(found.source, found.heading, found.text) for found in turn.documents),
            offered=tuple(found.source for found in turn.documents if found.id in turn.cited),
            groundedness=groundedness(turn),
            figures_supported=not unsupported_figures(turn.answer, given)
            if turn.status == "answered"
            else None,
            fallback=_fallback(turn),
            reply_ms=turn.timings_ms.get("first_audio"),
            tokens=sum(request.input_tokens + request.output_tokens for request in turn.generations),
            cost_usd=self._runtime.tracing.prices.turn(turn),
        )

    def record(self, path: Path, card: Scorecard) -> str:
        """Says where the run is. MLflow starts only now, so that it does not slow the replies."""
        settings, tracing = self._runtime.settings, self._runtime.tracing
        stays_up = settings.traces_endpoint or Address.current(settings.home)
        traced = [pair for pair in zip(self._questions, card.results, strict=True) if pair[1].trace_id]
        run = Run(
            name=path.stem + (" (spoken)" if self._spoken else ""),
            params=self._params,
            metrics=card.metrics,
            tags={"gates": card.verdict} | ({"failures": "; ".join(card.failures)} if card.failures else {}),
            description=card.markdown(),
            trace_ids=[result.trace_id for _, result in traced],
            assessments=[assessment for pair in traced for assessment in self._assessments(*pair)],
        )
        try:
            with MlflowServer.start(settings, settings.home) or nullcontext() as server:
                if server:
                    server.wait_ready()
                tracing.flush()
                page = record_run(tracing.backend, run)
        except TelemetryError as error:
            raise TelemetryError(
                f"{error} The results are kept; the same command will record them."
            ) from error
        if not page:
            return f"The traces went to {tracing.backend.name}. Only MLflow keeps evaluation runs."
        return f"Run: {page}" + ("" if stays_up else " (`voice-rag traces` starts MLflow)")

    def _assessments(self, question: Question, result: Result) -> Iterator[Assessment]:
        trace_id, scores = result.trace_id, result.scores
        yield from (Assessment(trace_id, name, scores[name]) for name in _PER_TRACE if name in scores)
        if question.should_answer is not None and not result.error and not question.say:
            is_unanswered = scores.get("wrong_declines") or scores.get("offers")
            yield Assessment(
                trace_id, "right_decision", bool(scores.get("right_declines", not is_unanswered))
            )
        reason = "; ".join(result.errors) or misses(result)
        yield Assessment(trace_id, "passed", not reason, rationale=reason)
        for name, verdict in result.verdicts.items():
            yield Assessment(trace_id, name, verdict.score, "judge", verdict.rationale, verdict.error)
        if not self._runtime.settings.trace_content:
            return
        # Labels are the operator's words about the documents, not a caller's.
        secrets = self._runtime.settings.secrets
        for name in ("facts", "sources", "evidence"):
            if labels := [mask_keys(label, secrets) for label in getattr(question, name)]:
                yield Assessment(trace_id, f"expected_{name}", labels, "question set")
        if expected := question.say or question.answer:
            yield Assessment(trace_id, "expected_response", mask_keys(expected, secrets), "question set")


def _pinned(runtime: Runtime) -> Iterator[Question]:
    """Each answer that staff pinned at the desk is a case, once for each of its wordings."""
    runtime.desk.refresh_pins()
    for pin in runtime.desk.pins.items:
        for number, wording in enumerate(pin.questions, 1):
            yield Question(id=f"pin-{pin.id}-{number}", question=wording, say=pin.say)


def _require_what_was_asked_for(runtime: Runtime, questions: Sequence[Question]) -> None:
    if runtime.has_model and not runtime.checker:
        raise VoiceRagError(
            "The check's model did not load, so GPT would not be measured. Run `voice-rag doctor`."
        )
    labelled = {PurePath(source).name for question in questions for source in question.sources}
    if runtime.using_sample and labelled and not any((HANDBOOK / name).exists() for name in labelled):
        raise VoiceRagError(
            "Nothing is ingested, and these questions are not about the sample. "
            "Run `voice-rag ingest PATH` first."
        )


def _fallback(turn: Turn) -> str:
    """Says which part failed, if another stood in for it."""
    faults = [fault for fault in turn.faults if fault.fallback]
    return "; ".join(f"{f.stage} failed ({f.cause}), and {f.fallback} stood in" for f in faults)


def _judge(settings: Settings, model: str) -> Callable[[Question, Outcome], dict[str, Verdict]]:
    os.environ.update(QUIET_MLFLOW)
    if model.startswith("openai:/") or ":/" not in model:
        if not settings.openai_api_key and not settings.openai_base_url:
            raise UsageError(f"The judge {model} needs OPENAI_API_KEY or OPENAI_BASE_URL.")
        # MLflow reads these from the environment alone, and ours may have come from `.env`.
        os.environ.update(OPENAI_API_KEY=settings.openai_key, OPENAI_API_BASE=settings.openai_url)

    from evaluation.judges import Judge

    return Judge(model)
