"""Forms, contents pages and examples."""

import docx
import pytest
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls
from reportlab.pdfgen.canvas import Canvas

from retrieval.examples import MARK
from tests.ingest.documents import chunks_of, column, lines_of, pdf, write

FACT = "Applications are decided within five working days of their arrival."
BOLD = "Helvetica-Bold"


def examples_of(path):
    return [line for c in chunks_of(path) if c.heading.startswith(MARK) for line in c.text.split("\n")]


@pytest.mark.parametrize(
    ("form", "said"),
    [
        ("Name: ________ Date: __/__/____", []),
        ("Your rate is ______%. We write to you before it changes.", ["We write to you before it changes."]),
        ("Monthly income: $", []),
        ("Plan: ☐ Basic ☒ Gold ☐ Other", ["Plan: Gold"]),
        ("Are you a veteran? [ ] Yes [ ] No", []),
        ("Your plan\n\n☐ includes roaming.\n\n☑ has no roaming.", ["Your plan has no roaming."]),
        ("Tick one:\n\n- [ ] Monthly\n- [ ] Yearly", []),
        ("☐ Your loan has a penalty.\n\n☐ I agree to the terms.", []),
        ("Bring:\n\n- [ ] Photo ID\n- [ ] Your last bill", ["Bring:", "- Photo ID", "- Your last bill"]),
        ("|Cost|Amount|\n|-|-|\n|Rent|$ ____|\n|Food|$|\n|Fee|$5|", ["Cost: Fee; Amount: $5."]),
        ("|Cover|Chosen|\n|-|-|\n|Fire|☒|\n|Flood|☐|", ["Cover: Fire; Chosen: Yes."]),
        ("<p>Amount <input name=a></p><p><input type=radio>Yes <input type=radio>No</p>", []),
        ("The field_name costs 5 $ or 3 %.", ["The field_name costs 5 $ or 3 %."]),
    ],
)
def test_blanks_and_unmade_choices_are_never_said(form, said):
    assert lines_of(write("a.md", f"{FACT}\n\n{form}")) == [FACT, *said]


def test_word_form_fields_are_blanks_and_boxes():
    document = docx.Document()
    box = "<w:r><w:fldChar><w:ffData>{}</w:ffData></w:fldChar></w:r>"
    box = box.format("<w:checkBox><w:default w:val='{}'/></w:checkBox>")
    text = "<w:r><w:t xml:space='preserve'>{}</w:t></w:r>"
    content = f"<w:sdtContent>{text.format('Click here')}</w:sdtContent>"
    prompt = f"<w:sdt><w:sdtPr><w:showingPlcHdr/></w:sdtPr>{content}</w:sdt>"
    choice = (
        text.format("Plan: ") + box.format(0) + text.format("Basic ") + box.format(1) + text.format("Gold")
    )
    for runs in (text.format("Your rate is ") + prompt, choice):
        document.element.body.insert(0, parse_xml(f"<w:p {nsdecls('w')}>{runs}</w:p>"))
    document.save("a.docx")
    assert lines_of("a.docx") == ["Plan: Gold"]


def test_a_pdf_form_loses_its_drawn_blanks_empty_fields_and_boxes():
    canvas = Canvas("a.pdf")
    canvas.drawString(72, 750, FACT)
    canvas.drawString(72, 700, "Your rate is")
    canvas.line(138, 698, 200, 698)
    canvas.drawString(204, 700, "percent.")
    canvas.drawString(72, 650, "Your term is")
    canvas.acroForm.textfield(name="term", x=142, y=644, height=18, borderWidth=0)
    canvas.acroForm.checkbox(name="penalty", x=72, y=599, size=10)
    canvas.drawString(88, 600, "Your loan has a penalty.")
    canvas.save()
    assert lines_of("a.pdf") == [FACT]


def test_a_page_of_empty_lines_keeps_only_its_sentences():
    lines = [
        (x, 150 + 16 * n, text) for n in range(25) for x, text in [(72, f"{101 + n}. Fee {n}"), (400, "$")]
    ]
    assert lines_of(pdf("a.pdf", [[(72, 100, FACT), *lines]])) == [FACT]


def test_pages_under_a_watermark_that_says_specimen_are_examples():
    canvas = Canvas("a.pdf")
    for amount in (10, 20, 30):
        canvas.drawString(72, 500, f"You owe ${amount} this month.")
        canvas.rotate(45)
        canvas.setFontSize(80)
        canvas.drawString(250, 0, "Specimen")
        canvas.showPage()
    canvas.save()
    assert {f"You owe ${amount} this month." for amount in (10, 20, 30)} <= set(examples_of("a.pdf"))


TOPICS = ["Opening an account", "Fees", "Closing an account"]
SECTIONS = "".join(f"\n\n## {topic}\n\n{FACT}" for topic in TOPICS)


@pytest.mark.parametrize("caption", [[], [(72, 100, "Contents", 16, BOLD)]])
def test_a_contents_page_is_left_out(caption):
    entries = column(72, 130, [f"{topic} {'.' * 30} {page}" for page, topic in enumerate(TOPICS, 2)])
    pages = [caption + entries, *([(72, 100, topic, 16, BOLD), (72, 130, FACT)] for topic in TOPICS)]
    assert [(c.heading, c.text) for c in chunks_of(pdf("a.pdf", pages))] == [
        (topic, FACT) for topic in TOPICS
    ]


def test_a_list_of_sections_goes_only_if_it_is_called_contents():
    items = [f"- {topic}" for topic in TOPICS]
    assert lines_of(write("a.md", "\n".join(["## Contents", *items]) + SECTIONS)) == [FACT] * 3
    assert lines_of(write("a.md", "\n".join(["We help with:", *items]) + SECTIONS))[1:4] == items


def test_the_contents_of_a_box_are_no_table_of_contents():
    lines = ["- One charger", "- A cable", "- Batteries: 2"]
    assert lines_of(write("a.md", "\n".join(["# Contents", *lines]))) == lines


@pytest.mark.parametrize(
    ("text", "examples"),
    [
        ("# Sample energy bill\n\nYou owe $80.\n\n# Late\n\nIt costs $5.", ["You owe $80.", "It costs $5."]),
        (
            "# Fees\n\nIt is $5.\n\n## Worked example\n\nYou pay $80.\n\n## Late\n\nIt is $9.",
            ["You pay $80."],
        ),
        ("It is 2%. Suppose you send $100. You pay $2. Ask us.", ["Suppose you send $100. You pay $2."]),
        (
            "See the example below.\n\n|Sent|Fee|\n|-|-|\n|$100|$2|\n\nAsk us for more.",
            ["Sent: $100; Fee: $2."],
        ),
        ("# Sample collection form\n\nA test costs $40. For example, a blood test costs $40.", []),
        ("# Examples of fees\n\nA wire costs $25.", []),
    ],
)
def test_the_figures_of_an_example_are_marked_and_no_others(text, examples):
    assert examples_of(write("a.md", text)) == examples


@pytest.mark.parametrize(
    ("note", "is_example"), [("See the sample here.", True), ("See the terms here.", False)]
)
def test_tiny_type_is_a_specimen_only_where_the_text_around_it_says_so(note, is_example):
    tiny = [(350, 130 + 7 * n, "Your late fee is 5% of the payment that is due.", 5) for n in range(9)]
    examples = examples_of(pdf("a.pdf", [column(72, 400, [note, *[FACT] * 6]) + tiny]))
    assert ("late fee" in " ".join(examples)) == is_example and FACT not in " ".join(examples)
