"""A saved run, and the questions that have got worse since."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

from pydantic import BaseModel, ValidationError

from evaluation.errors import EvaluationError
from evaluation.metrics import ANSWERS
from evaluation.questions import read_text
from evaluation.results import Result

# The scores that say whether one question went right, and their better direction. Times and shares of
# words vary from run to run, so only gates watch those.
_DIRECTIONS = {
    "hit_at_1": 1,
    "recall": 1,
    "evidence": 1,
    "facts": 1,
    "figures_supported": 1,
    "right_declines": 1,
    "wrong_declines": -1,
    "offers_taken": 1,
    "pinned": 1,
    "judge_correctness": 1,
    "judge_groundedness": 1,
}


@dataclass(frozen=True)
class Regression:
    before: Result
    now: Result
    changes: dict[str, tuple[float, float]]


class Baseline(BaseModel):
    format: Literal[1] = 1
    metrics: dict[str, float]
    results: list[Result]

    @classmethod
    def read(cls, path: Path) -> Self:
        try:
            return cls.model_validate_json(read_text(path))
        except ValidationError as error:
            raise EvaluationError(
                f"{path} is not a baseline of this version. Make one with --save-baseline."
            ) from error

    @classmethod
    def check_target(cls, path: Path) -> None:
        """Before a long run: saving will have a folder, and will replace nothing but another baseline."""
        if not path.parent.is_dir():
            raise EvaluationError(f"Cannot write {path}: its folder does not exist.")
        try:
            if path.exists() and path.stat().st_size:
                cls.read(path)
        except EvaluationError as error:
            raise EvaluationError(
                f"{path} is not a baseline, and would be overwritten. Choose another name."
            ) from error

    def save(self, path: Path) -> None:
        draft = path.with_name(f"{path.name}.new")
        try:
            draft.write_text(self.model_dump_json(indent=1) + "\n", encoding="utf-8")
            draft.replace(path)
        except OSError as error:
            raise EvaluationError(f"Cannot write {path}: {error.strerror}.") from error

    def regressions(self, results: Sequence[Result]) -> list[Regression]:
        earlier = {result.key: result for result in self.results}
        found = []
        for now in results:
            if before := earlier.get(now.key):
                old, new = before.all_scores, now.all_scores
                changes = {
                    name: (old[name], new[name])
                    for name, better in _DIRECTIONS.items()
                    if name in old and name in new and (new[name] - old[name]) * better < 0
                }
                # An offer is a step down from an answer, though a step up from a decline.
                if new.get("offers") and before.status in ANSWERS:
                    changes["offers"] = 0, 1
                if changes:
                    found.append(Regression(before, now, changes))
        return found

    def mismatches(self, results: Sequence[Result]) -> list[str]:
        """Why this run cannot be held against the baseline, so that a pass would mean nothing."""
        earlier = {result.key: result for result in self.results}
        pairs = [(earlier[now.key], now) for now in results if now.key in earlier]
        if not pairs:
            return ["the baseline shares no question with this set"]
        if any(before.verdicts for before, _ in pairs) and not any(
            now.verdicts or now.error for _, now in pairs
        ):
            return ["the baseline was scored by a judge and this run was not: add --judge"]
        return []
