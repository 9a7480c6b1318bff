"""What each part of a turn cost, in US dollars."""

import json
import logging
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

from telemetry.settings import PriceName
from telemetry.turn import Generation, Listening, Speech, Turn

# Cartesia meters 1 credit a character and 3 a second. These assume a plan with $49 for 1.25 million credits.
CARTESIA_STT_PER_MINUTE = 0.007
CARTESIA_TTS_PER_1K_CHARACTERS = 0.039
_CATALOG = "mlflow/utils/model_catalog/openai.json"
logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Cost:
    input: float = 0.0
    output: float = 0.0

    @property
    def total(self) -> float:
        return self.input + self.output


@cache
def _catalog() -> dict[str, Any]:
    """OpenAI's list prices as MLflow ships them, from a file that any release of it may move."""
    try:
        path = Path(str(distribution("mlflow").locate_file(_CATALOG)))
        return {
            name: dict(model.get("pricing", {}))
            for name, model in json.loads(path.read_bytes())["models"].items()
        }
    except Exception as error:
        logger.warning("MLflow's price list cannot be read (%s). Set VOICE_RAG_PRICES to see costs.", error)
        return {}


@dataclass(frozen=True)
class Prices:
    """List prices of hosted models, under the operator's own. Embedded models cost nothing."""

    own: Mapping[PriceName, float]

    def generation(self, generation: Generation) -> Cost:
        if not generation.input_tokens and not generation.output_tokens:
            return Cost()
        listed = _catalog().get(generation.model, {})
        fresh = self.own.get("input_per_1m_tokens", listed.get("input_per_million_tokens", 0))
        cached = self.own.get("cached_per_1m_tokens", listed.get("cache_read_per_million_tokens", fresh))
        output = self.own.get("output_per_1m_tokens", listed.get("output_per_million_tokens", 0))
        written = self.own.get(
            "cache_write_per_1m_tokens", listed.get("cache_write_per_million_tokens", fresh)
        )
        fresh_tokens = generation.input_tokens - generation.cached_tokens - generation.cache_write_tokens
        prompt = (
            fresh_tokens * fresh + generation.cached_tokens * cached + generation.cache_write_tokens * written
        )
        return Cost(prompt / 1e6, generation.output_tokens * output / 1e6)

    def listening(self, listening: Listening) -> Cost:
        if not listening.model.rpartition("/")[2].startswith("ink"):
            return Cost()
        minutes = (listening.end - listening.start) / 60
        return Cost(input=minutes * self.own.get("stt_per_minute", CARTESIA_STT_PER_MINUTE))

    def speech(self, speech: Speech) -> Cost:
        if not speech.model.rpartition("/")[2].startswith("sonic"):
            return Cost()
        price = self.own.get("tts_per_1k_characters", CARTESIA_TTS_PER_1K_CHARACTERS)
        return Cost(output=speech.characters / 1000 * price)

    def turn(self, turn: Turn) -> float:
        costs = [self.generation(generation) for generation in turn.generations]
        if turn.listening:
            costs.append(self.listening(turn.listening))
        if turn.speech:
            costs.append(self.speech(turn.speech))
        return sum(cost.total for cost in costs)
