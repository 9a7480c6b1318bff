import pytest

from retrieval.types import Passage
from voice_agent.checking.checker import Checker, Grounds
from voice_agent.settings.check import CheckSettings


@pytest.fixture(scope="session")
def checker():
    return Checker.load(CheckSettings())


@pytest.fixture
def judge(checker):
    """The verdict on the first sentence of a reply. `documents` maps headings to their text."""

    def verdict(sentence, question, documents, **grounds):
        passages = [Passage(heading, "guide.md", None, heading, text) for heading, text in documents.items()]
        return checker.against(Grounds(question, passages, **grounds)).judge(sentence)

    return verdict
