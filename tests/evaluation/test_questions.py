import csv
import json
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from evaluation.errors import EvaluationError
from evaluation.questions import read_questions

ASKED = "What’s the café fee, please?"
ROW = {"id": "a", "question": ASKED, "sources": ["a.md", "b.md"], "answerable": True}
CSV = f'id,question,sources,answerable\na,"{ASKED}",a.md; b.md,TRUE\n'


def read(name, content, **options):
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_questions(Path(name), **options)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("q.jsonl", f"\ufeff\r\n{json.dumps(ROW)}\r\n\r\n"),
        ("q.json", json.dumps([ROW], indent=2)),
        ("q.csv", CSV),
        ("q.csv", CSV.encode("utf-16")),
        ("q.csv", CSV.replace("\n", "\r\n").encode("cp1252")),
        ("q.csv", f'My questions;;\n\n ID ;Question;Sources;Answerable\n;;;\na;{ASKED};"a.md\nb.md";yes\n'),
        ("q.tsv", f'id\tquestion\tsources\tanswerable\tnote\na\t{ASKED}\t["a.md", "b.md"]\t1\tmine\n'),
    ],
)
def test_files_as_people_save_them_read_alike(name, content):
    assert read(name, content) == read("clean.jsonl", json.dumps(ROW))


def test_ids_are_kept_as_given_or_counted():
    rows = '{"id": 0, "question": "a"}\n{"id": "007", "question": "b"}\n{"question": "c"}'
    assert [question.id for question in read("q.jsonl", rows)] == [0, "007", 3]


def test_a_recording_is_found_beside_the_file():
    Path("set").mkdir()
    assert read("set/q.jsonl", '{"audio": "q.wav"}')[0].audio == Path("set/q.wav")


def test_a_batch_ignores_labels_it_does_not_need():
    assert read("q.jsonl", '{"question": "a", "answer": {"any": "thing"}}', labels=False)[0].answer == ""


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("q.jsonl", '{"question": "a"}\n\n{"question": "b"\n', "line 3: not valid JSON"),
        ("q.jsonl", '{"question": "a"}\n{"question": " "}', 'line 2: give it a "question"'),
        ("q.jsonl", '"What is escrow?"', "line 1: each row must be an object"),
        (
            "q.jsonl",
            '{"question": "a", "history": [{"role": "cat", "text": ""}]}',
            'line 1: "history.0.role"',
        ),
        ("q.jsonl", "[" * 100_000, "nested too deeply"),
        ("q.jsonl", " \n", "holds no questions"),
        ("q.csv", "id,query\n1,a\n", 'no "question" column'),
        ("q.csv", "id,question\n1,a\n2,Well, what?\n", "line 3: more cells"),
        ("q.csv", 'id,question\n1,"Never closed\n2,b\n', "line 2 .*quotation marks"),
        ("q.csv", "question,answerable\na,perhaps\n", 'line 2: "answerable"'),
        ("q.xlsx", b"PK\x03\x04\x00\x00\x81\x8d", "is not text"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_mistake_is_named_with_its_line(name, content, message):
    with pytest.raises(EvaluationError, match=message):
        read(name, content)


@given(st.lists(st.text('ab,;\t"\n é', min_size=1).map("Q{}?".format), min_size=1), st.sampled_from(",;\t"))
def test_any_text_survives_a_spreadsheet(tmp_path_factory, texts, delimiter):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, delimiter=delimiter).writerows([("id", "question"), *enumerate(texts)])
    assert [question.question.split() for question in read_questions(path)] == [
        text.split() for text in texts
    ]
