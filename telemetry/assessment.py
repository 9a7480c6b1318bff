"""A verdict on a trace, in the form that MLflow's REST API takes."""

import hashlib
from dataclasses import dataclass, field
from datetime import UTC, datetime
from time import time as now
from typing import Literal

THUMB = "user_feedback"

Source = Literal["caller", "voice-rag", "judge", "question set"]
_SOURCE_TYPES = {"caller": "HUMAN", "judge": "LLM_JUDGE"}


@dataclass(frozen=True)
class Assessment:
    """From the question set, it is what was expected; from any other source, it is feedback."""

    trace_id: str
    name: str
    value: object
    source: Source = "voice-rag"
    rationale: str = ""
    error: str = ""
    run_id: str = ""
    time: float = field(default_factory=now)

    @property
    def id(self) -> str:
        """Follows from the trace and the name, so that sending it twice cannot make two."""
        return "a-" + hashlib.sha256(f"{self.trace_id} {self.name}".encode()).hexdigest()[:32]

    @property
    def kind(self) -> str:
        return "expectation" if self.source == "question set" else "feedback"

    def to_json(self) -> dict[str, object]:
        created = datetime.fromtimestamp(self.time, UTC).isoformat()
        failure = {"error": {"error_code": "SCORER_ERROR", "error_message": self.error}}
        return {
            "assessment_id": self.id,
            "assessment_name": self.name,
            "trace_id": f"tr-{self.trace_id}",
            "source": {"source_type": _SOURCE_TYPES.get(self.source, "CODE"), "source_id": self.source},
            "create_time": created,
            "last_update_time": created,
            "rationale": self.rationale or None,
            "metadata": {"mlflow.assessment.sourceRunId": self.run_id} if self.run_id else {},
            self.kind: failure if self.error else {"value": self.value},
        }
