from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFont
from pypdf import PdfWriter
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.pdfgen.canvas import Canvas
from reportlab.platypus import Paragraph, SimpleDocTemplate, Table

from ingest import limits
from ingest.errors import Unreadable
from ingest.readers import read_file
from ingest.readers.pdf import parsing
from ingest.readers.pdf.grids import table
from ingest.readers.pdf.layout import Grid, Rule, Run, arrange
from tests.ingest.documents import chunks_of, column, lines_of, pdf, write

BOLD = "Helvetica-Bold"
RULED = [("GRID", (0, 0), (-1, -1), 0.5, "black")]
LEFT = [
    "An escrow account holds a part of each",
    "payment, so that the lender can pay the",
    "taxes when they are due in the spring.",
]
RIGHT = [
    "A rate lock is a promise that the rate",
    "will not change between the day that it",
    "is locked and the day of the closing.",
]


def test_sections_keep_their_pages_and_running_text_is_dropped():
    topics = ["Escrow", "Points", "Locks"]
    pages = [
        [
            (72, 40, "Larkspur Hollow handbook"),
            (72, 100, topic, 16, BOLD),
            *column(72, 130, LEFT),
            (280, 765, f"Page {n} of 3"),
        ]
        for n, topic in enumerate(topics, 1)
    ]
    assert [(c.page, c.heading, c.text) for c in chunks_of(pdf("a.pdf", pages))] == [
        (n, topic, " ".join(LEFT)) for n, topic in enumerate(topics, 1)
    ]


def test_pages_past_a_thousand_are_read_and_lines_that_only_look_alike_stay():
    lines = [f"The fee for branch {number} is listed here." for number in range(1, 1206)]
    chunks = chunks_of(pdf("a.pdf", [[(72, 50, line)] for line in lines]))
    assert [(c.page, c.text) for c in chunks] == list(enumerate(lines, 1))


def test_two_columns_are_read_one_after_the_other():
    page = [
        (150, 90, "A title that runs right across both columns", 16),
        *column(72, 130, LEFT),
        *column(320, 130, RIGHT),
    ]
    assert lines_of(pdf("a.pdf", [page])) == [" ".join(LEFT), " ".join(RIGHT)]


def test_a_ruled_table_below_two_columns_does_not_make_them_a_table():
    canvas = Canvas("a.pdf")
    for x, lines in [
        (72, [*LEFT * 8, "Appraisal", "Flood", "Credit"]),
        (320, [*RIGHT * 8, "$575", "$12", "$45"]),
    ]:
        for number, line in enumerate(lines):
            canvas.drawString(x, 700 - 14 * number, line)
    for number in range(24, 28):
        canvas.line(72, 711 - 14 * number, 540, 711 - 14 * number)
    canvas.save()
    assert " ".join(lines_of("a.pdf")) == " ".join(
        [*LEFT * 8, *RIGHT * 8, "Appraisal: $575. Flood: $12. Credit: $45."]
    )


def test_a_margin_note_stays_out_of_the_paragraph_beside_it():
    note = [(330, 135 + 11 * n, word, 9) for n, word in enumerate(["Ask", "about", "waivers."])]
    assert lines_of(pdf("a.pdf", [column(72, 130, LEFT) + note])) == [" ".join(LEFT), "Ask about waivers."]


def test_a_sentence_is_finished_on_the_page_where_it_began():
    pages = [
        column(72, 680, ["You must finish the paperwork and the pre-", "approval before the"]),
        column(72, 90, ["closing day. Then you sign."]),
    ]
    assert [(c.page, c.text) for c in chunks_of(pdf("a.pdf", pages))] == [
        (1, "You must finish the paperwork and the preapproval before the closing day."),
        (2, "Then you sign."),
    ]


@pytest.mark.parametrize("style", [RULED, [], [("FONT", (0, 0), (-1, 0), BOLD)]])
@pytest.mark.parametrize("repeat", [0, 1])
def test_table_rows_keep_their_column_names_on_every_page(style, repeat):
    rows = [[f"Plan P{n}", f"{600 + n}", f"{n}.5%"] for n in range(60)]
    SimpleDocTemplate("a.pdf", topMargin=30).build(
        [Table([["Loan", "Minimum score", "Rate"], *rows], style=style, repeatRows=repeat)]
    )
    assert lines_of("a.pdf") == [f"Loan: {a}; Minimum score: {b}; Rate: {c}." for a, b, c in rows]
    assert chunks_of("a.pdf")[-1].page == 2


def test_a_header_may_leave_its_corner_empty():
    rows = [["", "FHA", "Jumbo"], ["Minimum score", "580", "700"], ["Down payment", "3.5%", "20%"]]
    SimpleDocTemplate("a.pdf").build([Table(rows)])
    assert lines_of("a.pdf") == [
        "Minimum score; FHA: 580; Jumbo: 700.",
        "Down payment; FHA: 3.5%; Jumbo: 20%.",
    ]


def test_a_stack_of_specimen_sheets_is_left_out_by_name_and_the_notes_beside_it_stay():
    sheets = [
        (330 + 4 * n, 130 + 7 * y + 3 * n, lines[y % 3], 5)
        for n, lines in enumerate([LEFT, RIGHT])
        for y in range(12)
    ]
    path = pdf("a.pdf", [column(72, 130, LEFT * 3) + sheets])
    assert " ".join(lines_of(path)) == " ".join(LEFT * 3)
    assert read_file(path).note == "small print that overlaps itself is left out on page 1"


def test_cells_that_wrap_stay_in_their_row():
    body = getSampleStyleSheet()["Normal"]
    rows = [
        ["Term", "Meaning", "Caution"],
        *([name, " ".join(LEFT), " ".join(RIGHT)] for name in ("Escrow", "Lock")),
    ]
    cells = [[Paragraph(cell, body) for cell in row] for row in rows]
    SimpleDocTemplate("a.pdf").build([Table(cells, [70, 180, 180], style=RULED)])
    assert lines_of("a.pdf") == [f"Term: {a}; Meaning: {b}; Caution: {c}" for a, b, c in rows[1:]]


def test_a_form_keeps_labels_with_values():
    fields = {"Loan amount": "$162,000", "Interest rate": "3.875%", "Penalty": "None"}
    page = [
        (x, 100 + 18 * n, text)
        for n, pair in enumerate(fields.items())
        for x, text in zip((72, 250), pair, strict=True)
    ]
    assert lines_of(pdf("a.pdf", [page])) == [f"{label}: {value}." for label, value in fields.items()]


def test_a_form_gives_the_ticked_choice_and_what_was_filled_in():
    canvas = Canvas("a.pdf")
    for y, choice in [(700, "has a demand feature."), (680, "has no demand feature.")]:
        canvas.rect(72, y - 1, 9, 9)
        canvas.drawString(86, y, choice)
    canvas.drawString(73.5, 680, "x")
    canvas.drawString(72, 600, "Loan amount:")
    canvas.acroForm.textfield(name="amount", value="$162,000", x=150, y=594, height=18, borderWidth=0)
    canvas.save()
    assert lines_of("a.pdf") == ["has no demand feature.", "Loan amount: $162,000"]


def test_a_crooked_sideways_scan_among_typed_pages_is_read_and_an_illegible_one_is_named():
    scan = Image.new("L", (1275, 1650), 255)
    text = "The appraisal fee is $575 and it is paid when the appraisal is\nordered by the lender for you."
    ImageDraw.Draw(scan).multiline_text((150, 200), text, 0, ImageFont.load_default(32), spacing=12)
    scan.rotate(1.2, Image.Resampling.BICUBIC, fillcolor=255).rotate(90, expand=True).save(
        "scan.pdf", resolution=150
    )
    Image.new("L", (600, 800), 200).save("grey.pdf")
    whole = PdfWriter()
    for part in (pdf("typed.pdf", [column(72, 100, LEFT)]), "scan.pdf", "grey.pdf"):
        whole.append(part)
    whole.write("a.pdf")
    assert [(c.page, c.text) for c in chunks_of("a.pdf")] == [
        (1, " ".join(LEFT)),
        (2, text.replace("\n", " ")),
    ]
    assert read_file(Path("a.pdf")).note == "no text could be read on page 3"


@pytest.mark.parametrize("turn", [90, 180])
def test_a_turned_page_is_read(turn):
    whole = PdfWriter(pdf("typed.pdf", [column(72, 100, LEFT)]))
    whole.pages[0].rotate(turn)
    whole.write("a.pdf")
    assert " ".join(lines_of("a.pdf")) == " ".join(LEFT)


def test_locked_corrupt_blank_and_overlong_files_give_their_cause(monkeypatch, request):
    request.addfinalizer(parsing._parser.cache_clear)  # A parser keeps the limit that it was made with.
    monkeypatch.setattr(limits, "PDF_PAGES", 2)
    for path, cause in [
        (pdf("locked.pdf", [column(72, 100, LEFT)], encrypt="secret"), "locked with a password"),
        (write("corrupt.pdf", b"%PDF-1.4 and no more"), "corrupt"),
        (write("page.pdf", b"<html>Sign in</html>"), "not a PDF"),
        (pdf("blank.pdf", [[]]), "empty"),
        (pdf("long.pdf", [column(72, 100, LEFT)] * 3), "limit of 2 pages"),
    ]:
        with pytest.raises(Unreadable, match=cause):
            read_file(path)


PLACES = st.tuples(
    st.integers(0, 25), st.integers(1, 12), st.integers(0, 40), st.sampled_from([8, 11, 20]), st.booleans()
)


@given(st.lists(PLACES, max_size=40), st.lists(st.integers(0, 300), max_size=5))
def test_layout_neither_loses_nor_repeats_a_word(places, heights):
    runs = [
        Run(f"<{n}>", x * 20, (x + width) * 20, y * 7, y * 7 + size, size, bold)
        for n, (x, width, y, size, bold) in enumerate(places)
    ]
    rules = [Rule(y, 0, 800) for y in heights]
    text = ""
    for part in arrange(runs, rules):
        text += str(table(part, rules) if isinstance(part, Grid) else [line.text for line in part.lines])
    assert all(text.count(run.text) == 1 for run in runs)
