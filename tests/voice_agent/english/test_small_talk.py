import pytest

from voice_agent.english.small_talk import Intent, intent, is_backchannel

SAID = {
    Intent.GREETING: ["Hello!", "Um, hi there.", "Good morning, I have a question."],
    Intent.THANKS: ["Okay, great, thanks so much.", "I really appreciate your help"],
    Intent.GOODBYE: ["Thanks, bye!", "No, that's all.", "Have a nice day"],
    Intent.REPEAT: ["Sorry, could you say that again?", "What?", "I didn't catch that."],
    Intent.SOURCE: ["Where does it say that?", "What's your source?", "Which page is that on?"],
    Intent.STOP: ["Stop.", "No, wait.", "Hold on a second", "never mind"],
    Intent.ACKNOWLEDGEMENT: ["Okay.", "Mm-hmm.", "I see, that makes sense."],
    Intent.IDENTITY: ["Are you a robot?", "What can you do?", "Who am I speaking with?"],
    Intent.PRESENCE: ["Hello? Can you hear me?", "Are you still there?"],
    Intent.HOW_ARE_YOU: ["Hi, how are you today?"],
    None: [
        "",
        "Hi, what is escrow?",
        "Thanks, and for a condo?",
        "Thanks, can I do that?",
        "Thanks, and after that?",
        "Okay, and then?",
        "Can I cancel it?",
        "Can you cancel my card?",
        "How do I stop a payment?",
        "Do I have to repeat it?",
        "What can you do about it?",
        "What documents?",
        "What things do you need?",
        "Can I talk to a real person?",
        "Are you able to get me a human?",
        "What is your company name?",
        "Where does it say that I need insurance?",
        "Is that right?",
        "hello " * 500,
    ],
}


@pytest.mark.parametrize(
    ("text", "kind"),
    [(text, kind) for kind, texts in SAID.items() for text in texts],
    ids=lambda value: str(value)[:40],
)
def test_intent(text, kind):
    assert intent(text) is kind


@pytest.mark.parametrize(
    "text", ["Mm-hm.", "Mhmm", "mm hmm", "Uh-huh.", "Yeah, yeah.", "OK", "O.K.", "Oh, I see.", "Right"]
)
def test_a_listening_noise_is_a_backchannel(text):
    assert is_backchannel(text)


@pytest.mark.parametrize(
    "text", ["", "No.", "Wait", "Stop", "Uh-uh", "Huh?", "Yeah, but", "Okay, what about VA?"]
)
def test_an_objection_is_not_a_backchannel(text):
    assert not is_backchannel(text)
