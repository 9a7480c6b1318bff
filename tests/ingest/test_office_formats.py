import zipfile
from datetime import datetime
from pathlib import Path

import docx
import openpyxl
import pptx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from pptx.chart.data import CategoryChartData
from pptx.enum.chart import XL_CHART_TYPE

from ingest import limits
from ingest.errors import Unreadable
from ingest.readers import read_file
from ingest.readers.workbook import shown
from tests.ingest.documents import chunks_of, lines_of, write

RATES = [["Loan", "Term", "Rate"], ["FHA", "15", "5%"], ["", "30", "6%"]]


def fill(table):
    for y, row in enumerate(RATES):
        for x, text in enumerate(row):
            table.cell(y, x).text = text
    return table


def test_word_gives_headings_lists_and_tables_without_its_running_header():
    document = docx.Document()
    document.sections[0].header.paragraphs[0].text = "Confidential"
    document.add_heading("Guide", 0)
    document.add_heading("Rates", 1)
    table = fill(document.add_table(3, 3))
    table.cell(1, 0).merge(table.cell(2, 0))
    document.add_paragraph().add_run("What to bring").bold = True
    document.add_paragraph("Photo\tID", "List Bullet")
    document.save("a.DOCX")
    assert [(c.heading, c.text) for c in chunks_of("a.DOCX")] == [
        ("Guide > Rates", "Loan: FHA; Term: 15; Rate: 5%.\nLoan: FHA; Term: 30; Rate: 6%."),
        ("Guide > Rates > What to bring", "- Photo ID"),
    ]


def test_word_reads_as_if_tracked_changes_were_accepted():
    document = docx.Document()
    paragraph = f"""<w:sdt {nsdecls("w")}><w:sdtContent><w:p>
        <w:r><w:t xml:space="preserve">The fee is </w:t></w:r>
        <w:del><w:r><w:delText>$5</w:delText></w:r></w:del><w:ins><w:r><w:t>$6.</w:t></w:r></w:ins>
        <w:r><w:rPr><w:vanish/></w:rPr><w:t>Hidden.</w:t></w:r>
        <w:r><w:pict><w:txbxContent><w:p><w:r><w:t>In a box.</w:t></w:r></w:p></w:txbxContent></w:pict></w:r>
        </w:p></w:sdtContent></w:sdt>"""
    document.element.body.insert(0, parse_xml(paragraph))
    document.save("a.docx")
    assert lines_of("a.docx") == ["The fee is $6.", "In a box."]


def test_slides_are_pages_with_their_tables_charts_and_notes():
    deck = pptx.Presentation()
    slides = [deck.slides.add_slide(deck.slide_layouts[5]) for _ in range(3)]
    for slide, title in zip(slides, ["Rates", "Draft", "Volume"], strict=True):
        slide.shapes.title.text = title
    fill(slides[0].shapes.add_table(3, 3, 0, 0, 99, 99).table)
    slides[0].notes_slide.notes_text_frame.text = "Rates change daily."
    slides[1].element.set("show", "0")
    data = CategoryChartData()
    data.categories = ["May"]
    data.add_series("Loans", [120])
    slides[2].shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, 0, 0, 99, 99, data)
    deck.save("a.pptx")
    assert [(c.page, c.heading, c.text) for c in chunks_of("a.pptx")] == [
        (1, "Rates", "Loan: FHA; Term: 15; Rate: 5%.\nTerm: 30; Rate: 6%.\nRates change daily."),
        (3, "Volume", "May; Loans: 120."),
    ]
    assert read_file(Path("a.pptx")).note == "hidden slides are left out: 2"


def test_a_workbook_is_read_as_it_is_shown():
    book = openpyxl.Workbook()
    sheet = book.active
    sheet.title = "Today"
    for row in [
        ["Rate sheet"],
        [],
        ["Loan", "Rate", "From"],
        ["FHA", 0.0625, datetime(2026, 5, 1)],
        [None, 1],
    ]:
        sheet.append(row)
    sheet["B4"].number_format = "0.00%"
    sheet.merge_cells("A4:A5")
    hidden = book.create_sheet("Margins")
    hidden.append(["secret"])
    hidden.sheet_state = "hidden"
    book.save("rates.xlsx")
    assert [(c.heading, c.text) for c in chunks_of("rates.xlsx")] == [
        ("rates > Today", "Rate sheet\nLoan: FHA; Rate: 6.25%; From: May 1, 2026.\nLoan: FHA; Rate: 1.")
    ]
    assert read_file(Path("rates.xlsx")).note == "hidden sheets are left out: Margins"


def test_formulas_that_were_never_calculated_are_reported():
    book = openpyxl.Workbook()
    for row in [["Fee", "Amount"], ["Flood", 12], ["Total", "=SUM(B2:B2)"]]:
        book.active.append(row)
    book.save("a.xlsx")
    assert "formulas" in read_file(Path("a.xlsx")).note


@pytest.mark.parametrize(
    ("value", "number_format", "text"),
    [
        (0.1 + 0.2, "General", "0.3"),
        (1250000, "General", "1250000"),
        (0.05875, "0.000%", "5.875%"),
        (0.07, "0%", "7%"),
        (1194.5, '"$"#,##0', "$1,195"),
        (-12, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\)', "-$12.00"),
        (12, "[$€-407]#,##0.00", "€12.00"),
        (12, "[$-409]0.0#", "12.0"),
        (6.5, '0.0"%"', "6.5%"),
        (2134, "00000", "02134"),
        (1234.5, "0.00E+00", "1234.5"),
    ],
)
def test_numbers_follow_their_format(value, number_format, text):
    assert shown(value, number_format) == text


@pytest.mark.parametrize("name", ["a.docx", "a.pptx", "a.xlsx"])
def test_locked_and_corrupt_files_are_told_apart(name):
    with pytest.raises(Unreadable, match="password"):
        read_file(write(name, bytes.fromhex("d0cf11e0a1b11ae1") + bytes(600)))
    with pytest.raises(Unreadable, match="corrupt"):
        read_file(write(name, b"PK\x03\x04 cut short"))


def test_an_archive_that_unpacks_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "EXPANDED_BYTES", limits.MB)
    with zipfile.ZipFile("a.docx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("word/document.xml", bytes(2 * limits.MB))
    with pytest.raises(Unreadable, match="too large: unpacked"):
        read_file(Path("a.docx"))
