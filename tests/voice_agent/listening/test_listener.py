"""When a turn ends, whose voice counts, and which recogniser is believed."""

import asyncio

import pytest
from livekit.agents import inference

from tests.fakes.simulation import simulate
from tests.virtual_time import on_virtual_time
from tests.voice_agent.listening.rig import USUAL, Kind, Rig
from voice_agent.audio.frames import LONGEST_UTTERANCE
from voice_agent.listening import endpointing

FEE = "What is the late fee?"
SCORE = "What credit score do I need for an FHA loan?"


def about(seconds):
    return pytest.approx(seconds, abs=0.07)


@pytest.mark.parametrize(
    ("words", "wait"),
    [
        (FEE, endpointing.QUESTION),
        ("Goodbye.", endpointing.QUESTION),
        ("No.", endpointing.STATEMENT),
        ("I bought a house last year.", endpointing.STATEMENT),
        ("Who do I talk to?", endpointing.DOUBTFUL),
        ("What is the?", endpointing.UNFINISHED),
    ],
)
@on_virtual_time
async def test_the_words_decide_how_long_a_pause_ends_the_turn(words, wait):
    async with Rig() as rig:
        await rig.say(words)
        await rig.quiet(2)
    assert [(turn.words, turn.wait) for turn in rig.turns] == [(words, about(wait))]


@pytest.mark.parametrize(
    "opening", ["What credit score do I need for?", "How much can I be charged by?", "Can I pay my."]
)
@on_virtual_time
async def test_whispers_closing_mark_is_not_believed_in_mid_phrase(opening):
    async with Rig() as rig:
        await rig.say(opening)
        await rig.quiet(1.2)
        await rig.say(SCORE)
        await rig.quiet(1)
    assert rig.questions == [SCORE]
    assert rig.whisper.given[-1].duration < 3  # The pause was shortened, so it ends no sentence.


@on_virtual_time
async def test_a_caller_who_was_cut_off_is_yielded_to_and_heard_whole():
    async with Rig() as rig:
        await rig.say("What credit score do I need?")
        await rig.quiet(1)
        await rig.say("For an FHA loan?")
        await rig.quiet(1)
    assert rig.was_interrupted and rig.questions[-1] == SCORE


@pytest.mark.parametrize("opening", ["No.", "Hold on."])
@on_virtual_time
async def test_a_caller_who_interrupts_may_wait_for_the_agent_to_stop(opening):
    async with Rig() as rig:
        rig.agent_has_floor = True
        await rig.say(opening, 0.4)
        await rig.quiet(1.2)
        assert rig.was_interrupted
        await rig.say(FEE)
        await rig.quiet(1)
    assert rig.questions == [FEE]


@on_virtual_time
async def test_a_caller_who_often_pauses_is_given_longer():
    async with Rig() as rig:
        for _ in range(2):
            await rig.say("What is the?")
            await rig.quiet(0.9)
            await rig.say(FEE)
            await rig.quiet(3)
        await rig.say("What credit score do I need?")
        await rig.quiet(1.2)
        await rig.say(SCORE)
        await rig.quiet(2)
    assert rig.questions == [FEE, FEE, SCORE]


@on_virtual_time
async def test_a_backchannel_holds_the_answer_only_until_it_is_known():
    async with Rig() as rig:
        rig.agent_has_floor = True
        await rig.say("Mm-hm.", 0.4)
        assert rig.listener.may_be_interruption
        await rig.quiet(0.45)
        assert not rig.listener.may_be_interruption
        await rig.quiet(2)
    assert not rig.turns and not rig.was_interrupted


@on_virtual_time
async def test_an_endless_utterance_is_refused():
    async with Rig() as rig:
        await rig.say(FEE, LONGEST_UTTERANCE + 3)
    assert rig.has_overrun and not rig.turns


@pytest.mark.parametrize(("softer", "interrupts"), [(0, True), (7, True), (15, False), (25, False)])
@pytest.mark.parametrize("level", [USUAL, -35])
@on_virtual_time
async def test_only_a_voice_about_as_loud_as_the_callers_interrupts(level, softer, interrupts):
    async with Rig() as rig:
        await rig.say(FEE, level=level)
        await rig.quiet(3)
        await rig.say(SCORE, 0.16, level - softer)
        assert rig.listener.is_speaking == interrupts
        await rig.say(SCORE, 2, level - softer)
        await rig.quiet(2)
    assert rig.was_interrupted == interrupts


@pytest.mark.parametrize("seconds", [0.42, 2])
@on_virtual_time
async def test_one_loud_syllable_of_another_voice_does_not_end_the_answer(seconds):
    async with Rig() as rig:
        await rig.say(FEE)
        await rig.quiet(3)
        await rig.say("Where do they turn?", 0.06, USUAL - 7)
        await rig.say("Where do they turn?", seconds, USUAL - 15)
        await rig.quiet(0.2)
        assert not rig.listener.may_be_interruption
        await rig.quiet(2)
    assert rig.questions == [FEE] and not rig.was_interrupted


@pytest.mark.parametrize("hosted", [False, True])
@pytest.mark.parametrize("before", [0, 2])
@on_virtual_time
async def test_another_voice_is_no_part_of_the_question_and_asks_none(before, hosted):
    async with Rig(hosted=hosted) as rig:
        await rig.sound(before, USUAL - 15)
        await rig.say(FEE, 2)
        await rig.sound(3, USUAL - 15)
        rig.agent_has_floor, given = False, len(rig.hosted.given) if hosted else 0
        await rig.sound(15, USUAL - 15)
    assert [(turn.words, turn.fault) for turn in rig.turns] == [(FEE, "")]
    assert rig.whisper.given[-1].duration < 3
    assert not hosted or (rig.hosted.given[given:] and not any(rig.hosted.given[given:]))


@on_virtual_time
async def test_words_that_a_recogniser_finds_in_a_rooms_noise_are_no_turn():
    async with Rig(hosted=True, detects_voice=False) as rig:
        await rig.sound(3, -30)
        rig.hosted.end_turn("I'm going to find out.")
        await rig.sound(3, -30)
        assert not rig.turns and not rig.drafts
        await rig.quiet(3)
        rig.hosted.end_turn(FEE)  # On a quiet line it may have heard a caller whom Silero missed.
        await rig.quiet(1)
    assert rig.questions == [FEE]


@on_virtual_time
async def test_a_caller_who_leans_back_is_still_heard_when_it_is_their_turn():
    async with Rig() as rig:
        await rig.say(FEE)
        await rig.quiet(3)
        rig.agent_has_floor = False
        await rig.say(SCORE, 2, USUAL - 20)
        await rig.quiet(1)
    assert rig.questions == [FEE, SCORE]


@on_virtual_time
async def test_a_quiet_line_reaches_the_hosted_recogniser_untouched_and_its_end_stands_at_once():
    async with Rig(hosted=True) as rig:
        await rig.quiet(0.5)
        await rig.say("")
        await rig.quiet(0.3)
        assert rig.hosted.given == rig.sent
        rig.hosted.end_turn(FEE)
        await rig.quiet(0.1)
    assert rig.sent.startswith(rig.hosted.given) and not rig.whisper.given
    assert [(turn.words, turn.model, turn.wait) for turn in rig.turns] == [(FEE, "hosted", about(0.3))]


@on_virtual_time
async def test_a_hosted_end_in_mid_phrase_is_waited_out():
    async with Rig(hosted=True) as rig:
        await rig.say("")
        await rig.quiet(0.3)
        rig.hosted.end_turn("What credit score do I need for?")
        await rig.quiet(0.9)
        await rig.say("")
        await rig.quiet(0.3)
        rig.hosted.end_turn("An FHA loan?")
        await rig.quiet(0.1)
    assert rig.questions == [SCORE]


@pytest.mark.parametrize("has_every_word", [True, False])
@on_virtual_time
async def test_a_recogniser_that_waits_is_told_from_one_that_has_stalled(has_every_word):
    async with Rig(hosted=True) as rig:
        await rig.say(FEE)
        rig.hosted.send(Kind.INTERIM_TRANSCRIPT, "What is the late fee" if has_every_word else "What is")
        await rig.say(FEE, 0.1)
        await rig.quiet(1.5)
        if has_every_word:
            rig.hosted.send(Kind.FINAL_TRANSCRIPT, FEE)
        await rig.quiet(0.1)
    heard_by = ("hosted", "") if has_every_word else ("whisper", "no final transcript in time")
    assert [(turn.words, turn.model, turn.fault) for turn in rig.turns] == [(FEE, *heard_by)]


class TextDetector:
    def __init__(self, chance):
        self.chance, self.asked = chance, []

    async def predict_end_of_turn(self, chat_ctx, *, timeout=None):
        self.asked.append(chat_ctx.items[-1].text_content)
        if self.chance == "hangs":
            await asyncio.Event().wait()
        return 1 * self.chance

    async def unlikely_threshold(self, language):
        return 0.2


@pytest.mark.parametrize(
    ("words", "chance", "wait"),
    [
        ("What is the?", 0.3, endpointing.QUESTION),
        (FEE, 0.1, endpointing.UNFINISHED),
        (FEE, None, endpointing.QUESTION),
        (FEE, "hangs", 1.35),
    ],
)
@on_virtual_time
async def test_the_operators_detector_decides_unless_it_fails(words, chance, wait):
    detector = TextDetector(chance)
    async with Rig(detector=detector) as rig:
        await rig.say(words)
        await rig.quiet(2)
    assert detector.asked == [words] and [turn.wait for turn in rig.turns] == [about(wait)]


@pytest.mark.parametrize(("threshold", "wait"), [(0, endpointing.QUESTION), (1, endpointing.UNFINISHED)])
def test_livekits_audio_detector_plugs_in(threshold, wait):
    async def call():
        async with Rig(
            detector=inference.TurnDetector(version="v1-mini", unlikely_threshold=threshold)
        ) as rig:
            await rig.say("I bought a house last year.")
            await rig.quiet(2)
        return [turn.wait for turn in rig.turns]

    assert simulate(call()) == [about(wait)]
