"""What a reader would not see, or would take as deleted, is never spoken, in any format."""

import zipfile
from pathlib import Path

import docx
import openpyxl
import pptx
import pytest
from docx.enum.style import WD_STYLE_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.styles import Font, PatternFill
from pypdf import PdfWriter
from pypdf.annotations import FreeText, Highlight
from pypdf.generic import ArrayObject, FloatObject, NameObject
from reportlab.pdfgen.canvas import Canvas

from ingest.document import tidy
from ingest.marks import raised
from ingest.readers import read_file
from tests.ingest.documents import lines_of, write

FEE = "The fee is $70 a month."


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (f"$25{raised('1')}{raised(',2')} a month", "$25 a month"),
        (f"5%{raised('a')}, or 6%{raised('*')}", "5%, or 6%"),
        ("$25¹ or $30* or $35† or $40[2].", "$25 or $30 or $35 or $40."),
        (f"the 1{raised('st')} of 40 m{raised('2')} at $19{raised('99')}", "the 1st of 40 m² at $19.99"),
        (f"3{raised('1')}/2 years", "3 1/2 years"),
        ("Dial *67, then 2 * 3", "Dial *67, then 2 * 3"),
        ("$\u03368\u03360\u0336 $70", "$70"),
    ],
)
def test_a_footnote_mark_never_joins_a_figure_and_other_superscripts_stay(text, said):
    assert tidy(text) == tidy(said) == said


@pytest.mark.parametrize("name", ["a.html", "a.md"])
@pytest.mark.parametrize(
    "unseen",
    [
        "<s>$80</s><del>$80</del><strike>$80</strike>",
        "<span style='TEXT-DECORATION: red line-through'>$80</span>",
        "<span class=was>$80</span><b class=note id=a>$80</b>",
        "<span class='price old-price'>$80</span><span class=d-none>$80</span>",
        "<i id=b hidden>$80</i><i style='visibility:hidden'>$80</i><i style='font-size:0'>$80</i>",
        "<span style='color:#fff'>$80</span><font color=white>$80</font><!-- $80 -->",
        "<i class=hide>$80</i><i class=strike>$80</i><i class=compare-at-price>$80</i>",
        "<i style='opacity:0'><b>$80</b></i><i style='font-size:1px'>$80</i>",
        "<i style='height:0;overflow:hidden'>$80</i><i style='clip:rect(0, 0, 0, 0)'>$80</i>",
    ],
)
def test_struck_and_hidden_html_is_left_out(name, unseen):
    sheet = "<style>p .was{text-decoration:line-through} #a,.other{display:none!important}</style>\n\n"
    assert lines_of(write(name, f"{sheet}<p>The fee is {unseen} $70<sup>1</sup> a month.</p>")) == [FEE]


@pytest.mark.parametrize(
    "page",
    [
        "<pre>The fee is $70<sup>1</sup> a month.</pre>",
        "<table><caption>The fee is $70<sup>1</sup> a month.</caption></table>",
        "<p>The fee is $70<a href='#note'>1</a> a month.",
        "<p>The fee is <b>$70</b><span class=footnote-ref>1</span> a month.",
        "<p>The fee is $70<span style='position:relative; top:-.5em; font-size:70%'>1</span> a month.",
        "<p>The fee is $<span style='vertical-align:top; font-size:40px'>70</span> a month.",
        "<p>The fee is <a href='#fees'>$70</a> a month.",
    ],
)
def test_html_tells_a_mark_from_a_figure_however_it_is_raised(page):
    assert lines_of(write("a.html", page)) == [FEE]


def test_a_collapsed_column_and_a_row_whose_name_is_struck_are_left_out():
    page = """<table><col><col style="visibility:collapse"><col><tr><th>Plan<th>Our cost<th>Price
    <tr><td><s>Old</s><td>$2<td>$80<tr><td><s>Silver</s> Gold<td>$1<td>$70</table>"""
    assert lines_of(write("a.html", page)) == ["Plan: Gold; Price: $70."]


def test_a_hidden_answer_is_left_out_when_another_is_shown_in_its_place():
    page = f"<h2>What is the fee?</h2><p hidden>It is $80.</p><p>{FEE}</p>"
    assert lines_of(write("a.html", page)) == [FEE]


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("The fee is~~$80~~ ~$75~ $70^1^ a month.", FEE),
        ("The fee is {--$80--}{++$70++} a month. {>>Too cheap.<<} %% We keep 5%. %%", FEE),
        ("It is $70^[Before tax.] or ~5% to ~6%, ~1/~2.", "It is $70 (Before tax.) or ~5% to ~6%, ~1/~2."),
    ],
)
def test_other_dialects_of_markdown_strike_and_comment_too(text, said):
    assert lines_of(write("a.md", text)) == [said]


def test_html_that_a_click_or_a_wider_screen_shows_is_kept():
    path = write(
        "a.html",
        """<style>.a,.wide{display:none} @media (min-width:9em){.wide{display:block}} .dark{background:navy}
        </style><div><p>Can I pay late?</p><div class=a>Folded.</div></div><p class=wide>Wide.</p>
        <p class="hidden md:block">Responsive.</p><div class=dark><p style="color:white">Light.</p></div>""",
    )
    assert lines_of(path) == ["Can I pay late?", "Folded.", "Wide.", "Responsive.", "Light."]


def test_markdown_leaves_out_marks_and_hidden_blocks_and_survives_a_stray_tag():
    text = "The fee is <del>$8</del> $70[^1] a month.\n\n<div hidden>\n\nOur cost.\n\n</div>"
    text += "\n\nA <title> tag.\n\nEnd."
    assert lines_of(write("a.md", text)) == [FEE, "A tag.", "End."]


def test_word_leaves_out_what_its_runs_or_their_styles_strike_hide_or_raise():
    document = docx.Document()
    document.styles.add_style("Old", WD_STYLE_TYPE.CHARACTER).font.strike = True
    document.styles.add_style("Older", WD_STYLE_TYPE.CHARACTER).base_style = document.styles["Old"]
    document.styles.add_style("Internal", WD_STYLE_TYPE.PARAGRAPH).font.hidden = True
    paragraph = document.add_paragraph("The fee is ")
    paragraph.add_run("$90 ", "Older")
    paragraph.add_run("$80 ").font.double_strike = True
    paragraph.add_run("$75 ").font.color.rgb = docx.shared.RGBColor(255, 255, 255)
    paragraph.add_run("$70", "Old").font.strike = False
    paragraph.add_run("1").font.superscript = True
    document.add_comment(paragraph.add_run(" a month."), "Too cheap.")
    document.add_paragraph("Our cost is $12.", "Internal")
    row = "<w:tr><w:trPr><w:del/></w:trPr><w:tc><w:p><w:r><w:t>Retired</w:t></w:r></w:p></w:tc></w:tr>"
    document.element.body.insert(1, parse_xml(f"<w:tbl {nsdecls('w')}>{row}</w:tbl>"))
    document.save("a.docx")
    assert lines_of("a.docx") == [FEE]


@pytest.mark.parametrize(
    ("looks", "text", "said"),
    [
        ('<w:sz w:val="2"/>', " or $80", "$70"),
        ('<w:highlight w:val="black"/>', " or $80", "$70"),
        ('<w:color w:val="000080"/><w:shd w:val="clear" w:fill="000080"/>', " or $80", "$70"),
        ('<w:color w:val="FFFFFF"/><w:shd w:val="clear" w:fill="auto"/>', " or $80", "$70"),
        ('<w:position w:val="4pt"/>', "1", "$70"),
        ('<w:color w:val="FFFFFF"/><w:shd w:val="clear" w:fill="000080"/>', " or $80", "$70 or $80"),
        ('<w:highlight w:val="yellow"/><w:sz w:val="12"/>', " or $80", "$70 or $80"),
    ],
)
def test_word_keeps_only_what_can_be_read_on_the_page(looks, text, said):
    document = docx.Document()
    document.add_paragraph("$70").add_run(text).element.insert(
        0, parse_xml(f"<w:rPr {nsdecls('w')}>{looks}</w:rPr>")
    )
    document.save("a.docx")
    assert lines_of("a.docx") == [said]


def test_a_row_whose_name_is_struck_is_left_out_of_word_and_slides():
    document, (deck, slide) = docx.Document(), deck_with()
    tables = document.add_table(3, 2), slide.shapes.add_table(3, 2, 0, 0, 999, 999).table
    for table in tables:
        for at, text in enumerate(["Plan", "Price", "Old", "$80", "Gold", "$70"]):
            table.cell(*divmod(at, 2)).text = text
    tables[0].cell(1, 0).paragraphs[0].runs[0].font.strike = True
    tables[1].cell(1, 0).text_frame.paragraphs[0].runs[0].font._element.set("strike", "sngStrike")
    document.save("a.docx")
    deck.save("a.pptx")
    assert lines_of("a.docx") == lines_of("a.pptx") == ["Plan: Gold; Price: $70."]


@pytest.mark.parametrize(("is_dark", "said"), [(False, "$70"), (True, "$80 $70")])
def test_white_words_on_a_slide_count_only_against_a_background(is_dark, said):
    deck, slide = deck_with(("$80 ", {}), ("$70", {}))
    slide.shapes[0].text_frame.paragraphs[0].runs[0].font.color.rgb = pptx.dml.color.RGBColor(255, 255, 255)
    if is_dark:
        deck.slide_master.background.fill.solid()
        deck.slide_master.background.fill.fore_color.rgb = pptx.dml.color.RGBColor(0, 0, 128)
    deck.save("a.pptx")
    assert lines_of("a.pptx") == [said]


def test_a_cell_is_read_as_its_format_and_colours_show_it():
    book = openpyxl.Workbook()
    sheet = book.active
    for row in [["Plan", "Our cost", "Margin", "Notice"], ["Gold", 1, 2, 30]]:
        sheet.append(row)
    sheet["B2"].number_format, sheet["D2"].number_format = ";;", '0 "days"'
    sheet["C2"].font, sheet["C2"].fill = Font(color="000080"), PatternFill("solid", "000080")
    book.save("a.xlsx")
    assert lines_of("a.xlsx") == ["Plan: Gold; Notice: 30 days."]


@pytest.mark.parametrize(
    ("name", "kind", "content", "lines"),
    [
        ("a.html", "text/html", f"<p>{FEE}<s>$80</s>", [FEE]),
        ("a.mht", "message/rfc822", f"Content-Type: text/html\n\n<p>{FEE}", [FEE]),
        ("a.rtf", "application/rtf", r"{\rtf1 Fee}", []),
    ],
)
def test_a_document_embedded_in_word_is_read_or_reported(name, kind, content, lines):
    document = docx.Document()
    document.add_paragraph("Before.")
    part = Part(PackURI(f"/word/{name}"), kind, content.encode(), document.part.package)
    link = document.part.relate_to(part, docx.opc.constants.RELATIONSHIP_TYPE.A_F_CHUNK)
    document.element.body.insert(1, parse_xml(f'<w:altChunk {nsdecls("w", "r")} r:id="{link}"/>'))
    document.save("a.docx")
    assert lines_of("a.docx") == ["Before.", *lines]
    assert bool(read_file(Path("a.docx")).note) == (not lines)


def deck_with(*runs):
    deck = pptx.Presentation()
    slide = deck.slides.add_slide(deck.slide_layouts[6])
    paragraph = slide.shapes.add_textbox(0, 0, 99, 99).text_frame.paragraphs[0]
    for text, attributes in runs:
        run = paragraph.add_run()
        run.text = text
        run.font._element.attrib.update(attributes)
    return deck, slide


def test_slides_leave_out_struck_text_marks_and_shapes_that_are_hidden_or_off_the_slide():
    runs = {"The fee is ": {}, "$80 ": {"strike": "sngStrike"}, "$70": {"strike": "noStrike"}}
    deck, slide = deck_with(*runs.items(), ("1", {"baseline": "30000"}), (" a month.", {"baseline": "0"}))
    slide.shapes.add_textbox(deck.slide_width + 9, 0, 99, 99).text = "Parked."
    hidden = slide.shapes.add_textbox(0, 0, 99, 99)
    hidden.text = "Hidden."
    hidden.element.nvSpPr.cNvPr.set("hidden", "1")
    deck.save("a.pptx")
    assert lines_of("a.pptx") == [FEE]


@pytest.mark.parametrize("name", ["a.docx", "a.pptx", "a.xlsx"])
def test_strict_open_xml_is_read(name):
    files = {"a.docx": docx.Document(), "a.pptx": deck_with((FEE, {}))[0], "a.xlsx": openpyxl.Workbook()}
    files["a.docx"].add_paragraph(FEE)
    files["a.xlsx"].active.append([FEE])
    files[name].save("usual")
    with zipfile.ZipFile("usual") as usual, zipfile.ZipFile(name, "w") as strict:
        for part in usual.namelist():
            data = usual.read(part)
            for kind in (
                "wordprocessingml",
                "presentationml",
                "spreadsheetml",
                "drawingml",
                "officeDocument",
            ):
                data = data.replace(
                    f"schemas.openxmlformats.org/{kind}/2006".encode(), f"purl.oclc.org/ooxml/{kind}".encode()
                )
            strict.writestr(part, data)
    assert lines_of(name) == [FEE]


def test_a_sheet_leaves_out_hidden_and_struck_cells_and_reports_hidden_ones():
    book = openpyxl.Workbook()
    sheet = book.active
    price = CellRichText(
        TextBlock(InlineFont(strike=True), "$80 "), "$70", TextBlock(InlineFont(vertAlign="superscript"), "1")
    )
    for row in [
        ["Plan", "Our cost", "Margin", "Price", "Note"],
        ["Retired", 1, 1, 4],
        ["Old", 1, 1, 5],
        ["Gold", 1, 1, price, "x"],
    ]:
        sheet.append(row)
    sheet.column_dimensions.group("B", "C", hidden=True)
    sheet.row_dimensions[2].hidden = True
    sheet["A3"].font = Font(strike=True)
    sheet["A1"].font = sheet["E4"].font = Font(color="FFFFFF")
    sheet["A1"].fill = PatternFill("solid", "000080")
    book.save("a.xlsx")
    assert lines_of("a.xlsx") == ["Plan: Gold; Price: $70."]
    assert read_file(Path("a.xlsx")).note == "hidden rows or columns are left out: Sheet"


def typeset(canvas, y, *pieces):
    """Each piece is text, or text and a function that draws it at (x, y), given its width."""
    x = 72
    for piece in pieces:
        text, draw = (piece, None) if isinstance(piece, str) else piece
        canvas.saveState()
        width = canvas.stringWidth(text)
        if not (draw and draw(x, y, width) == "drawn"):
            canvas.drawString(x, y, text)
        canvas.restoreState()
        x += width


@pytest.mark.parametrize("turn", [0, 90])
def test_a_pdf_leaves_out_struck_blacked_out_and_white_words_and_marks(turn):
    canvas = Canvas("a.pdf")

    def mark(x, y, width):
        canvas.setFontSize(8)
        canvas.drawString(x, y + 4, "12")
        return "drawn"

    def highlight(x, y, width):
        canvas.setStrokeColor("yellow")
        canvas.setLineWidth(12)
        canvas.line(x, y + 4, x + width, y + 4)

    for at, unseen in enumerate(
        [
            lambda x, y, width: canvas.line(x, y + 4, x + width, y + 4),
            lambda x, y, width: canvas.rect(x, y + 3, width, 0.7, stroke=0, fill=1),
            lambda x, y, width: canvas.rect(x - 1, y - 3, width + 2, 14, fill=1),
            lambda *_: canvas.setFillColor("white"),
            lambda *_: None,
        ]
    ):
        underlined = "month.", lambda x, y, width: canvas.line(x, y - 2, x + width, y - 2)
        typeset(
            canvas,
            700 - 60 * at,
            "The ",
            ("fee", highlight),
            " is ",
            ("$8000", unseen),
            " $70",
            ("1", mark),
            "  a ",
            underlined,
        )
    canvas.save()
    whole = PdfWriter("a.pdf")
    corners = ArrayObject(map(FloatObject, [128, 472, 161, 472, 128, 457, 161, 457]))
    strike = Highlight(rect=(128, 457, 161, 472), quad_points=corners)
    strike[NameObject("/Subtype")] = NameObject("/StrikeOut")
    whole.add_annotation(0, strike)
    whole.add_annotation(0, FreeText(text="Too cheap.", rect=(300, 300, 400, 320)))
    whole.pages[0].rotate(turn)
    whole.write("a.pdf")
    assert lines_of("a.pdf") == [FEE] * 5
    assert read_file(Path("a.pdf")).note == "hidden or struck-out words are left out on page 1"


@pytest.mark.parametrize(
    "pieces", [[*"Testing all 1100"], ["Test", "i", "ng ", "all ", "1100"], ["Testing all 1100"]]
)
@pytest.mark.parametrize("offset", [0.3, 1])
def test_a_pdf_that_makes_bold_by_printing_twice_gives_whole_words(pieces, offset):
    canvas = Canvas("a.pdf")
    for shift in (0, offset):
        canvas.translate(shift, 0)
        typeset(canvas, 700, *pieces)
    canvas.save()
    assert lines_of("a.pdf") == ["Testing all 1100"]
