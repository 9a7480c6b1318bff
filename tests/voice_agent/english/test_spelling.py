import pytest

from voice_agent.english.spelling import spelled, worth_spelling
from voice_agent.english.titles import main_topics

REPLY = "Write to Dana at help@example.com, or see example.com/apply by Wednesday."


@pytest.mark.parametrize(
    ("words", "reply", "word"),
    [
        ("Spell that", REPLY, "example.com/apply"),
        ("Can you spell the email address?", REPLY, "help@example.com"),
        ("Spell the name please", REPLY, "Dana"),
        ("How do you spell escrow?", REPLY, "escrow"),
        ("Spell it out", "That is called amortisation.", "amortisation"),
        ("Spell that", "", ""),
    ],
)
def test_the_word_to_spell(words, reply, word):
    assert worth_spelling(words, reply) == word


def test_signs_are_named():
    assert spelled("jo-1@a.io") == "J, O, dash, 1, at, A, dot, I, O."


def test_topics_come_from_the_names_of_documents():
    assert main_topics(["/kb/Returns_2025.pdf", "/kb/returns-2026.pdf", "/kb/index.html"]) == ["returns"]
    many = [f"{topic}-{part}.md" for topic in ("cards", "loans", "fees", "tax") for part in ("a1", "b2")]
    many += [f"{topic}-for-{who}.md" for topic in ("cards", "loans", "fees", "tax") for who in ("you", "us")]
    assert main_topics(many) == ["cards", "loans", "fees", "tax"]
    assert main_topics([f"article-{number}.md" for number in range(40)]) == []
