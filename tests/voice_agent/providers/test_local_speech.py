import subprocess
import sys

import pytest
from piper_tts.phonemize_espeak import ESPEAK_DATA_DIR

from voice_agent.providers.piper import within_espeaks_reach
from voice_agent.providers.whisper import _recites_prompt

PHONEMIZE = """
import sys
from piper_tts.phonemize_espeak import EspeakPhonemizer
assert EspeakPhonemizer(sys.argv[1]).phonemize("en-us", "Hello")
"""


def test_espeak_reads_its_data_however_deep_it_is_installed(tmp_path):
    deep = tmp_path / "Zoë" / ("d" * 200) / "espeak-ng-data"
    deep.parent.mkdir(parents=True)
    deep.symlink_to(ESPEAK_DATA_DIR)
    reachable = str(within_espeaks_reach(deep))
    assert reachable.isascii() and len(reachable) < 159
    subprocess.run([sys.executable, "-c", PHONEMIZE, reachable], check=True)


@pytest.mark.parametrize(
    ("text", "is_recited"),
    [
        ("Hello, how can I help you today?", True),
        ("What would you like to know?", True),
        ("FHA, PMI, debt to income ratio.", True),
        ("Hello, how can I pay?", False),
        ("Does FHA limit my debt to income ratio?", False),
    ],
)
def test_whispers_own_prompt_is_not_taken_for_the_callers_words(text, is_recited):
    assert _recites_prompt(text, ["VA", "FHA", "PMI", "debt to income ratio"]) == is_recited
