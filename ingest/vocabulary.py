"""The words of a document that a recogniser is likely to get wrong."""

import re
from collections import Counter
from collections.abc import Sequence
from math import log1p

from ingest.chunking import Chunk

MOST = 30


def key_terms(chunks: Sequence[Chunk]) -> dict[str, float]:
    counts = Counter(re.findall(r"\b[A-Z]{2,6}\b", " ".join(c.text for c in chunks)))
    return {term: round(log1p(count), 2) for term, count in counts.most_common(MOST)}
