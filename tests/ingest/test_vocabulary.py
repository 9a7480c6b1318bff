from ingest.chunking import Chunk
from ingest.suggestions import suggestions
from ingest.vocabulary import common_words, key_terms
from retrieval.settings import RetrievalSettings

ANSWER = "It is the part of your payment that the lender keeps aside for taxes and insurance."


def test_terms_are_acronyms_codes_names_and_jargon_but_not_everyday_words():
    text = (
        "Ask at Larkspur Hollow about an FHA loan, a 203(k) loan or plan CF30 on Monday. "
        "The FHA wants escrow payments, and escrow payments are NOT optional, not ever. "
        "See example.com/zyxxy and example.com/zyxxy.\n"
        "READ THE TOTAL FIRST"
    )
    terms = key_terms([Chunk(text, "", None)], common_words(RetrievalSettings()))
    assert set(terms) == {"FHA", "203(k)", "CF30", "Larkspur Hollow", "escrow"}
    assert max(terms, key=terms.get) == "FHA"


def test_a_question_is_suggested_only_when_it_is_answered_and_stands_alone():
    chunks = [
        Chunk(ANSWER, "Guide > 2. What is escrow?", 1),
        Chunk("See below.", "Guide > What is PMI?", 1),
        Chunk(ANSWER, "Guide > How much does this cost?", 1),
        Chunk(ANSWER, "Guide > Fees", 1),
    ]
    assert suggestions(chunks) == ("What is escrow?",)


def test_a_term_that_is_defined_and_used_becomes_a_question():
    text = (
        "A balloon payment is a large payment at the end of a loan. Avoid a balloon payment if you can. "
        "This is a very common thing for people to ask. A recast is a change that is mentioned only once. "
        "Check for a balloon payment."
    )
    assert suggestions([Chunk(text, "", None)]) == ("What is a balloon payment?",)
