"""How long the simulated providers take, in seconds, and the seeded draws that every caller shares."""

import math
import random
import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Profile:
    interim: float
    eager_end: float
    final: float
    first_token: float
    first_token_p95: float
    tokens_a_second: float
    first_byte: float
    second_search_rate: float = 0.0
    seed: int = 0

    def draw(self, question, what):
        return random.Random(f"{self.seed} {what} {re.findall(r'[a-z0-9]+', question.lower())}")

    def wait_for_first_token(self, question, step):
        spread = math.log(self.first_token_p95 / self.first_token) / 1.645
        return self.draw(question, step).lognormvariate(math.log(self.first_token), spread)

    def needs_second_search(self, question):
        return self.draw(question, "needs a second search").random() < self.second_search_rate


PUBLISHED = Profile(0.15, 0.2, 0.3, 0.71, 1.2, 80, 0.19, second_search_rate=0.1)
DISTANT = Profile(0.4, 0.79, 1.01, 1.25, 2.1, 60, 0.133, second_search_rate=0.1)
PROMPT = Profile(0.1, 0.2, 0.3, 0.02, 0.03, 2000, 0.01)
"""For tests of behaviour."""
INSTANT = Profile(0, 0, 0, 1e-6, 1e-6, 1e6, 0)
"""For turns that are not timed."""
