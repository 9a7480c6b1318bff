"""The vectors that the index keeps of each passage's sentences."""

from copy import copy
from dataclasses import replace

import pytest

from retrieval.models.embedders import LocalEmbedder
from retrieval.models.sentence_vectors import closest, key_of, packed
from retrieval.models.similarity import Similarity
from retrieval.settings import DEFAULT_EMBEDDING_MODEL
from retrieval.types import Passage

SENTENCES = ["Breakfast is at seven.", "Dogs are welcome in every room.", "Parking costs $12 a night."]
BARE = Passage("1", "inn.md", None, "Your stay", " ".join(SENTENCES))
QUESTION = "Can I bring my puppy?"


@pytest.fixture(scope="module")
def embedder():
    return LocalEmbedder(DEFAULT_EMBEDDING_MODEL)


@pytest.fixture(scope="module")
def stored(embedder):
    return replace(BARE, sentence_vectors=packed(embedder, BARE))


def test_the_closest_sentence_needs_no_word_in_common(embedder, stored):
    assert closest(embedder, QUESTION, [stored])["1"].key == key_of(SENTENCES[1])


def test_stored_vectors_score_as_fresh_ones_do_and_are_not_made_again(embedder, stored):
    fresh, embedded = Similarity(embedder).each(QUESTION, SENTENCES), []
    watched = copy(embedder)
    similarity = Similarity(watched).with_stored([stored])
    watched.question = lambda text: embedded.append(text) or embedder.question(text)
    assert similarity.each(QUESTION, SENTENCES) == pytest.approx(fresh, abs=0.01)
    assert embedded == [QUESTION]


def test_a_passage_without_vectors_of_this_model_has_no_closest_sentence(embedder, stored):
    other = copy(embedder)
    other.name = "another model"
    assert closest(embedder, QUESTION, [BARE]) == closest(other, QUESTION, [stored]) == {}
