"""A few made-up documents, and a short way to index them."""

from retrieval.catalog import SourceRecord
from retrieval.types import Message, Passage
from retrieval.writer import IndexWriter

DOCUMENTS = {
    "acme/loans.md": (
        {"tenant": "acme"},
        {
            "Loans > FHA down payment": "The minimum down payment on an FHA loan is 3.5% of the price.",
            "Loans > VA down payment": "A VA loan needs no down payment.",
            "Loans > Conventional down payment": "The minimum down payment on a conventional loan is 5%.",
            "Loans > Section 223(f)": "Section 223(f) insures loans for buying apartment buildings.",
            "Loans > Section 221(d)": "Section 221(d) insures loans for building apartment buildings.",
            "Loans > Section 203(k)": "Section 203(k) insures loans for repairs.",
        },
    ),
    "acme/property.md": (
        {"tenant": "acme"},
        {
            "Property > Condos": "For a condo, the minimum down payment is 10%.",
            "Property > Condo pets": "A condo association may limit pets.",
            "Property > Flood insurance": "You need flood insurance if the home is in a flood zone.",
        },
    ),
    "acme/fees.md": (
        {"tenant": "acme"},
        {
            "Fees": "Fee: Origination; Amount: $1,195.\nFee: Appraisal; Amount: $575.\n"
            "Fee: Credit report; Amount: $45.",
            "Fees > What is PMI?": "Private mortgage insurance (PMI) protects the lender.",
            "Fees > Cancelling": "You can cancel PMI when your balance falls to 80% of the home's value.",
        },
    ),
    "acme/locks-2025.md": ({"tenant": "acme"}, {"Rate locks": "A rate lock lasts 30 days."}),
    "acme/locks-2026.md": ({"tenant": "acme"}, {"Rate locks": "A standard rate lock lasts for 45 days."}),
    "zenith/fees.md": ({"tenant": "zenith"}, {"Fees": "The Zenith appraisal fee is $900."}),
}


def put(writer, source, sections, tags=None):
    name = source.partition("/")[0].title()
    record = SourceRecord(
        source, str(sections), tags=tags or {}, terms={name: 1}, suggestions=(f"Who is {name}?",)
    )
    writer.put(record, [Passage("", "", n, *section) for n, section in enumerate(sections.items(), 1)])


def index(settings, documents=DOCUMENTS):
    with IndexWriter(settings) as writer:
        for source, (tags, sections) in documents.items():
            put(writer, source, sections, tags)
        return writer.publish()


def one(text, source="note.md"):
    return {source: ({}, {"Note": text})}


def call(*lines):
    return [Message("assistant" if n % 2 else "user", text) for n, text in enumerate(lines)]
