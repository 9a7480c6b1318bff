from hypothesis import given
from hypothesis import strategies as st

from ingest.chunking import CHUNK_WORDS, chunk
from ingest.document import TITLE, Block, tidy

WORDS = st.sampled_from(["rate", "The", "loan.", "Mr.", "3.5%", "due?", "café", "“so”", "😀", "U.S.", "-"])
TEXTS = st.lists(WORDS, max_size=400).map(" ".join)
BODIES = st.builds(Block, TEXTS, st.integers(1, 3), whole=st.booleans())


@given(st.lists(BODIES, max_size=8), st.integers(5, 200))
def test_every_word_is_kept_in_order_on_its_page_in_chunks_of_bounded_size(blocks, words):
    chunks = chunk(blocks, words)
    assert [(c.page, word) for c in chunks for word in c.text.split()] == [
        (b.page, word) for b in blocks for word in b.text.split()
    ]
    assert all(0 < len(c.text.split()) <= 2 * words for c in chunks)


@given(st.lists(st.integers(0, 3), max_size=12))
def test_no_heading_is_lost(levels):
    chunks = chunk(Block(f"<{number}>", level=level) for number, level in enumerate(levels))
    kept = " ".join(c.heading + c.text for c in chunks)
    assert all(f"<{number}>" in kept for number in range(len(levels)))


def test_chunks_carry_the_path_of_headings_above_them():
    levels = {"Guide": TITLE, "FHA": 1, "Score": 2, "580.": 0, "VA": 1, "None.": 0}
    chunks = chunk(Block(text, level=level) for text, level in levels.items())
    assert [(c.heading, c.text) for c in chunks] == [("Guide > FHA > Score", "580."), ("Guide > VA", "None.")]


def test_a_long_section_is_shared_evenly_in_whole_sentences():
    chunks = chunk([Block("The lender checks each of these ten words with care. " * 25)], 100)
    assert [len(c.text.split()) for c in chunks] == [80, 90, 80]
    assert all(c.text.startswith("The lender") and c.text.endswith("care.") for c in chunks)


def test_a_table_row_stays_whole():
    row = "Fee: Appraisal. It is paid early; Notes: " + "Some more words follow here. " * 10
    assert {line for c in chunk([Block(row, whole=True)] * 9) for line in c.text.split("\n")} == {row.strip()}


def test_text_without_spaces_is_still_cut():
    assert max(len(c.text) for c in chunk([Block("x" * 100_000)])) < CHUNK_WORDS * 25


def test_silent_characters_go_and_ligatures_open():
    assert tidy("\ufeffo\ufb03ce\xa0 es\xadcrow\u200b cafe\u0301\x00") == "office escrow café"
