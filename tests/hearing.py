"""Whether a recording says some words. Piper never speaks twice alike, so Whisper misses a word at times."""

import numpy as np

from retrieval.words import plain


def assert_says(whisper, pcm, words):
    heard = whisper.transcribe(np.frombuffer(pcm, np.int16))
    meant = set(plain(words).split())
    assert len(meant & set(plain(heard).split())) > 0.6 * len(meant), heard
