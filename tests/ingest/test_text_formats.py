import csv
import io

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from ingest import limits
from ingest.errors import Unreadable
from ingest.readers import read_file
from tests.ingest.documents import chunks_of, lines_of, write

POLICY = "# Café policy\n\nThe borrower’s fee is £45 – “no more”.\n"


@pytest.mark.parametrize("name", ["a.md", "a.TXT", "a.csv", "a.html"])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("newline", ["\r\n", "\r"])
def test_windows_encodings_and_line_ends_read_like_clean_files(name, encoding, newline):
    clean = chunks_of(write(f"clean/{name}", POLICY))
    assert "borrower’s fee is £45" in clean[-1].text
    assert chunks_of(write(name, POLICY.replace("\n", newline).encode(encoding))) == clean


def test_valid_utf8_is_never_taken_for_another_encoding():
    text = "The fee is paid at closing, as usual. " * 70 + "Can the seller pay? 脖馈辈编"
    assert lines_of(write("a.txt", text))[-1].endswith("脖馈辈编")


def test_markdown_loses_its_marks_but_not_its_words():
    path = write(
        "a.md",
        "Fees\n====\n\nA **bold** [link](http://example.com) and `code`,\nwrapped "
        "&amp; ~~$5~~ $6.![pic](a.png)\n\n"
        "* one\n  1. two\n\n> quoted\n\n<!-- secret -->\n<div>Raw <b>HTML</b></div>\n\n"
        "| Loan | Rate |\n|---|---|\n| FHA | *5%* |\n",
    )
    assert chunks_of(path)[0].heading == "Fees"
    assert lines_of(path) == [
        "A bold link and code, wrapped & $6.",
        "- one",
        "- two",
        "quoted",
        "Raw HTML",
        "Loan: FHA; Rate: 5%.",
    ]


def test_front_matter_gives_the_title_and_tags_as_written():
    path = write("a.md", "---\ntitle: Guide\nversion: 1.10\nstates: [no, OH]\nsource: x\n---\n# Fees\nNone.")
    assert read_file(path).tags == {"version": "1.10", "states.no": "true", "states.OH": "true"}
    assert [(c.heading, c.text) for c in chunks_of(path)] == [("Guide > Fees", "None.")]


def test_broken_front_matter_is_refused_rather_than_losing_its_tags():
    with pytest.raises(Unreadable, match=r"front matter.*line 3"):
        read_file(write("a.md", "---\ntenant: a\ntitle: Fees: all\n---\nText."))


def test_text_between_two_rules_is_not_front_matter():
    assert "Just words." in lines_of(write("a.md", "---\nJust words.\n\n---\nMore."))


def test_plain_text_is_unwrapped_but_keeps_its_lists_and_headings():
    text = "Fees\n----\nThe appraisal fee is paid when the appraiser from\nLarkspur visits.\n"
    path = write("a.txt", text + "* Flood\nOpen: 9\nShut: 5")
    assert chunks_of(path)[0].heading == "Fees"
    assert lines_of(path) == [
        "The appraisal fee is paid when the appraiser from Larkspur visits.",
        "- Flood",
        "Open: 9",
        "Shut: 5",
    ]


def test_plain_text_has_headings_in_capitals_or_with_a_number():
    text = "TERMS OF USE\n\n4. Fees for the Late Payer.\n\n1. Pay the clerk.\n\nNO REFUNDS ARE GIVEN.\n"
    (chunk,) = chunks_of(write("a.txt", text))
    assert chunk.heading == "TERMS OF USE > 4. Fees for the Late Payer"
    assert chunk.text == "1. Pay the clerk.\nNO REFUNDS ARE GIVEN."


@pytest.mark.parametrize(
    "text",
    [
        'Loan,Rate,Note\nFHA,"5,5",Low\nVA,"6,1",\n',
        "Loan;Rate;Note\nFHA;5,5;Low\nVA;6,1;\n",
        "sep=|\nLoan|Rate|Note\nFHA|5,5|Low\nVA|6,1|",
        "Loan\tRate\tNote\n\nFHA\t5,5\tLow\n\t\t\nVA\t6,1\n",
        "Rates, as of May;;\nUpdated;2026-05-01\n\nLoan;Rate;Note\nFHA;5,5;Low\nVA;6,1;\n",
        ";Loan ; Rate;Note;\n;FHA; 5,5;Low;\n;VA;6,1;;\n",
    ],
)
def test_csv_rows_keep_their_column_names_however_the_file_was_saved(text):
    assert lines_of(write("a.csv", text))[-2:] == ["Loan: FHA; Rate: 5,5; Note: Low.", "Loan: VA; Rate: 6,1."]


CELLS = st.text('ab ,;"\n', min_size=1, max_size=8).map(lambda text: f"x{text}x")


@given(st.lists(st.tuples(CELLS, CELLS, CELLS), min_size=1, max_size=5), st.sampled_from(",;\t"))
@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
def test_whatever_a_spreadsheet_writes_is_read_back(rows, delimiter):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows([("A", "B", "C"), *rows])
    expected = [" ".join(f"A: {a}; B: {b}; C: {c}.".split()) for a, b, c in rows]
    assert lines_of(write("a.csv", text.getvalue())) == expected


def test_a_second_table_in_a_sheet_has_its_own_columns():
    lines = lines_of(write("a.csv", "Loan,Rate\nFHA,5%\n\nFee,Amount\nFlood,$12\n"))
    assert lines == ["Loan: FHA; Rate: 5%.", "Fee: Flood; Amount: $12."]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "```csv\nLoan,Rate,Term\nFHA,5%,30 years\n```\n"),
        ("a.md", "```csv\nLoan,Rate,Term\nFHA,5%,30 years\n```\n"),
        ("a.csv", "Sure, here it is:\n\n```\nLoan,Rate,Term\nFHA,5%,30 years\n```\nAnything else?\n"),
        ("a.csv", "Loan,Rate,Term\ntext,%,years\nFHA,5,30\n"),
        ("a.csv", "Loan,Rate,Term\n,%,years\nFHA,5,30\n"),
        ("a.csv", "Loan,Rate,Term\n-,-,years\nFHA,5%,30\n"),
        ("a.md", "|Loan|Rate|Term|\n|-|-|-|\n|Unit|(%)|in years|\n|FHA|5|30|"),
    ],
)
def test_a_fence_or_a_row_of_units_is_no_row(name, text):
    assert lines_of(write(name, text)) == ["Loan: FHA; Rate: 5%; Term: 30 years."]


def test_repeated_column_names_take_the_name_of_their_group():
    lines = lines_of(write("a.csv", ",Rate,,Fee,\nLoan,Min,Max,Min,Max\nFHA,5%,6%,$1,$2\n"))
    assert lines == ["Loan: FHA; Rate Min: 5%; Rate Max: 6%; Fee Min: $1; Fee Max: $2."]


def test_a_table_whose_names_run_down_its_side_is_read_by_columns():
    text = "Rate,5%,6%\nSuits,long stays,short stays\n"
    assert lines_of(write("a.csv", text)) == ["Rate: 5%; Suits: long stays.", "Rate: 6%; Suits: short stays."]


def test_a_wide_row_comes_in_parts_that_each_name_it_and_a_wider_one_is_refused():
    def table(width):
        return write(
            "a.csv",
            "\n".join(
                ",".join([lead, *(f"{cell}{n}" for n in range(width))])
                for lead, cell in [("Plan", "Zone"), ("Gold", "$")]
            ),
        )

    lines = lines_of(table(300))
    assert all(line.startswith("Plan: Gold; Zone") and len(line.split()) <= 60 for line in lines)
    assert all(f"Zone{n}: ${n}" in " ".join(lines) for n in range(300))
    with pytest.raises(Unreadable, match="1,000 columns"):
        read_file(table(5000))


def test_figures_are_never_taken_for_column_names():
    assert lines_of(write("a.csv", "Appraisal,$575\nFlood,$12\n")) == ["Appraisal: $575.", "Flood: $12."]


def test_an_unclosed_quotation_mark_is_named_by_its_line():
    with pytest.raises(Unreadable, match="line 2"):
        read_file(write("a.csv", 'Loan,Rate\n"FHA,5\nVA,6\n'))


def test_html_keeps_its_content_and_drops_its_furniture():
    path = write(
        "a.html",
        """<title>Fees | Site</title><header>Sign in</header><nav>Home</nav><script>x()</script>
        <h1>Our <span>fees</span></h1><div>Lead <b>in</b>
        <p>Pay<br>early<sup><a href=#1>1</a></sup>.</p>tail</div>
        <p hidden>Never</p><div hidden role=region>Folded answer.</div><ul><li><p>One</li></ul>
        <table><tr><th>Loan<th>Term<th>Rate<tr><td rowspan=2>FHA<td>15<td>5%<tr><td>30<td>6%</table>
        <footer>Cookies</footer>""",
    )
    assert {c.heading for c in chunks_of(path)} == {"Our fees"}
    assert lines_of(path) == [
        "Lead in",
        "Pay early.",
        "tail",
        "Folded answer.",
        "- One",
        "Loan: FHA; Term: 15; Rate: 5%.",
        "Loan: FHA; Term: 30; Rate: 6%.",
    ]


def test_unclosed_tags_do_not_cut_a_page_short():
    assert lines_of(write("a.html", "<font><div>Line." * 400 + "The end."))[-1].endswith("The end.")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.md", b"", "empty"),
        ("a.txt", b" \r\n\r\n", "empty"),
        ("a.csv", b",,\n,,\n", "empty"),
        ("a.html", b"<title>App</title><div id=app></div><script>go()</script>", "scripts"),
        ("a.txt", bytes(range(256)) * 8, "not text"),
        ("a.txt", "Ставка по кредиту составляет пять процентов".encode("cp1251"), "not text"),
        ("a.html", b"<div>" * 5000 + b"deep", "nested"),
        ("a.md", b"> " * 200 + b"deep", "nested"),
        ("a.doc", b"old", r"save it as \.docx"),
    ],
)
def test_what_cannot_be_read_is_refused_with_its_cause(name, content, cause):
    with pytest.raises(Unreadable, match=cause):
        read_file(write(name, content))


def test_an_oversized_file_is_refused_unread(tmp_path):
    with (tmp_path / "a.txt").open("wb") as file:
        file.truncate(limits.TEXT_BYTES + 1)
    with pytest.raises(Unreadable, match=r"too large.*20 MB"):
        read_file(tmp_path / "a.txt")


def test_long_column_names_cannot_multiply_a_small_file_past_the_limit():
    with pytest.raises(Unreadable, match="too large: its text"):
        read_file(write("a.csv", "a" * 50_000 + ",b\n" + "1,2\n" * 100_000))
