"""How fast captions follow the voice."""


def pace_words_by_sound() -> None:
    """Have LiveKit pace a transcript by where there is sound, and not by the sound's spectrum.

    It works out the spectrum on the call's event loop, in one burst of some 200 ms for each answer, which
    delays the answer and starves the other calls. It has no public switch.
    """
    from livekit.agents.voice.transcription._speaking_rate import SpeakingRateStream

    SpeakingRateStream._spectral_flux = lambda *_: 1.0  # type: ignore[method-assign]
