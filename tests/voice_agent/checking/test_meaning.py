"""Claims about a storage company, judged with the real models."""

import pytest

from retrieval.types import Passage
from voice_agent.checking.checker import Checker, CheckUnavailable, Grounds
from voice_agent.checking.entailment import Inference, Models
from voice_agent.settings.check import CheckSettings

GUIDE = {
    "Units > Small units": "A small unit costs $60 a month. It has no power outlet.",
    "Units > Large units": "A large unit costs $140 a month. You can drive up to its door.",
    "Access": "The gate is open from 6 a.m. to 10 p.m. every day. The office is closed on Sundays.",
    "What can I store?": "You can store furniture, tools and bicycles. Fuel and food cannot be stored.",
    "Payments": "Rent is due before the month starts. "
    "The late fee is $20, and the lock replacement fee is $35. "
    "We accept debit cards and checks. Cash is not accepted.",
    "Moving out": "You must give at least 14 days of notice. Your deposit is refunded within 10 days.",
    "Contact": "For billing, call the accounts team on 800-555-0111. "
    "For break-ins, call security on 800-555-0199.",
}
TWINS = [
    ("Can I store food?", "No, you can't keep food in your unit.", "Yes, you can keep food in your unit."),
    ("Do you take cash?", "We don't take cash, but a debit card works.", "We accept cash and checks."),
    ("Is the office open Sunday?", "The office isn't open on Sundays.", "The office is open on Sundays."),
    ("How much is a large unit?", "It's $140 a month.", "It's $60 a month."),
    ("What does a small one cost?", "Small units are $60 a month.", "Small units are $140 a month."),
    ("What is the late fee?", "Paying late costs you $20.", "The late fee is $35."),
    ("When does the gate close?", "The gate closes at 10 p.m.", "The gate closes at 6 a.m."),
    ("How much notice?", "We need 14 days of notice or more.", "You must give at most 14 days of notice."),
    ("When is rent due?", "You pay before the month begins.", "Rent is due after the month starts."),
    ("Which has a drive-up door?", "You can drive up to a large unit.", "You can drive up to a small unit."),
    ("Who do I call about my bill?", "Call accounts on 800-555-0111.", "Call accounts on 800-555-0199."),
    ("Can I store a bike?", "Yes, bicycles are fine to store.", "Yes, and we insure it at no extra charge."),
]


@pytest.mark.parametrize(("question", "faithful", "wrong"), TWINS)
def test_a_rewording_passes_and_its_wrong_twin_is_stopped(judge, question, faithful, wrong):
    assert judge(faithful, question, GUIDE).objection == ""
    assert judge(wrong, question, GUIDE).objection


def test_a_range_may_span_two_things_but_not_be_said_of_one(judge):
    assert judge("Units cost $60 to $140 a month.", "What does a unit cost?", GUIDE).objection == ""
    assert judge("A large unit costs $60 to $140 a month.", "What does a large unit cost?", GUIDE).objection


@pytest.mark.parametrize(
    ("text", "faithful", "wrong"),
    [
        (
            "A mover must arrive within 2 days and unload within 5 days.",
            "The mover has 5 days to unload.",
            "The mover has about 2 days to unload.",
        ),
        (
            "The deposit is 10% of yearly rent for a shed. It is 15% for a garage, and 20% for a hangar.",
            "Deposits are: shed (10% of yearly rent), garage (15% of yearly rent).",
            "Deposits are: shed (10% of yearly rent), hangar (15% of yearly rent).",
        ),
        (
            "Unit: 10-foot garage; Discount: 5%.\nUnit: 20-foot hangar; Discount: 8%.",
            "The hangar's discount is 8%.",
            "The best discount on a hangar would be 5% (10-foot hangar).",
        ),
        (
            "Your deposit is returned if the unit is left clean.",
            "Your deposit is returned when you leave the unit clean.",
            "Your deposit is returned.",
        ),
        (
            "Fee: Key fee; When it is paid: At signing.\nFee: Cleaning fee; When it is paid: On moving out.",
            "The cleaning fee is paid on moving out.",
            "The cleaning fee is paid at signing.",
        ),
        (
            "Rent rises on the first day of the second year after signing.",
            "Your rent goes up on the first day of the second year after signing.",
            "Your rent rises on the first day of the third year after signing.",
        ),
    ],
)
def test_a_wrong_claim_in_the_documents_own_words_is_stopped(judge, text, faithful, wrong):
    assert judge(faithful, "What are the terms?", {"Terms": text}).objection == ""
    assert judge(wrong, "What are the terms?", {"Terms": text}).objection


def test_a_condition_that_the_caller_has_met_need_not_be_repeated(judge):
    terms = {"Terms": "Your deposit is returned if the unit is left clean."}
    assert judge("Your deposit is returned.", "I left it clean. And my deposit?", terms).objection == ""


@pytest.mark.parametrize(
    "narration",
    ["The caller is told that a large unit costs $140 a month.", "You asked about units > large units."],
)
def test_a_description_of_the_prompt_is_no_answer(judge, narration):
    assert "prompt" in judge(narration, "What does a large unit cost?", GUIDE).objection


def test_both_ends_of_opening_hours_belong_to_their_day(judge):
    hours = {"Hours": "The office opens weekdays from 8 a.m. to 7 p.m., and Saturday from 9 a.m. to 1 p.m."}
    question = "When do you close on Saturday?"
    assert judge("On Saturdays the office closes at 1 p.m.", question, hours).objection == ""
    assert judge("On Saturdays the office closes at 7 p.m.", question, hours).objection


def test_a_figure_is_weighed_only_against_its_own_clause(judge):
    reply = "You get your deposit back within 10 days, and you have to give notice before moving out."
    assert judge(reply, "What happens when I leave?", GUIDE).objection == ""


def test_once_the_question_is_answered_a_reply_may_go_on_to_another_figure(checker):
    passages = [Passage("", "", None, "", GUIDE["Moving out"])]
    check = checker.against(Grounds("How much notice must I give?", passages))
    assert not check.judge("At least 14 days.").objection
    assert not check.judge("Your money comes back within 10 days.").objection


def test_a_verdict_that_was_foreseen_does_not_serve_a_sentence_that_went_on(checker):
    passages = [Passage("", "", None, "", GUIDE["Payments"])]
    check = checker.against(Grounds("What is the late fee?", passages))
    check.foresee("The late fee is $20.")
    assert check.judge("The late fee is $20.75.").objection


def test_a_verdict_gives_its_evidence_and_score(judge):
    passed = judge("We don't take cash.", "Do you take cash?", GUIDE)
    assert passed.passage.heading == "Payments" and passed.score > 0.5
    stopped = judge("We take cash.", "Do you take cash?", GUIDE)
    assert "Cash is not accepted." in stopped.evidence and stopped.score < 0.5


@pytest.mark.parametrize(
    ("question", "right", "wrong"),
    [
        ("Can I store furniture?", "Yes, you can.", "No, you can't."),
        ("Can I store fuel?", "No.", "Yes."),
        ("Is the office closed on Sundays?", "That's right.", "No, it isn't."),
    ],
)
def test_a_short_answer_is_read_with_its_question(judge, question, right, wrong):
    verdict = judge(right, question, GUIDE)
    assert not verdict.objection and not verdict.provisional
    assert judge(wrong, question, GUIDE).objection


def test_a_yes_that_nothing_settles_waits_for_the_next_sentence(judge):
    assert judge("Yes.", "Do you rent out vans?", GUIDE).provisional


@pytest.mark.parametrize(
    ("sentence", "kind"),
    [
        ("Is that for a small unit or a large one?", "question"),
        ("What is your 6-digit unit number?", "question"),
        ("I'm so sorry about your father.", "courtesy"),
        ("I don't have any information about boats.", "admission"),
    ],
)
def test_what_claims_nothing_needs_no_evidence(judge, sentence, kind):
    verdict = judge(sentence, "I have a question", {})
    assert (verdict.kind, verdict.objection) == (kind, "")


@pytest.mark.parametrize(
    "sentence",
    [
        "Did you know that the first month is free?",
        "Since every unit is heated, would you like a large one?",
        "Would you like to pay the $15 booking fee now?",
        "I'm sorry, but pets are allowed in every unit.",
        "I don't know your balance, but we never charge late fees.",
    ],
)
def test_a_claim_inside_a_question_or_a_courtesy_is_a_claim(judge, sentence):
    assert judge(sentence, "Tell me about your units", GUIDE).objection


@pytest.mark.parametrize(
    ("sentence", "grounds"),
    [
        (
            "Acme Storage is licensed in Ohio.",
            {"instructions": "Say that Acme Storage holds an Ohio license."},
        ),
        ("Your unit is overdue.", {"tool_results": ['{"unit": "B12", "status": "overdue"}']}),
        ("You are moving to Denver.", {"caller_said": ["I am moving to Denver."]}),
        ("Parking is free.", {"agent_said": ["Parking is free for customers."]}),
    ],
)
def test_evidence_may_come_from_outside_the_documents(judge, sentence, grounds):
    assert judge(sentence, "What should I know?", GUIDE, **grounds).objection == ""
    assert judge(sentence, "What should I know?", GUIDE).objection


def test_what_a_caller_has_heard_is_no_evidence(judge):
    question = "I was told that the late fee is $5, is that right?"
    assert judge("Yes, the late fee is $5.", question, GUIDE).objection
    assert judge("No, the late fee is $20, not $5.", question, GUIDE).objection == ""


def test_a_referral_to_a_crisis_line_needs_no_document(judge):
    assert judge("Please call or text 988 right now.", "I can't go on", GUIDE).objection == ""
    assert judge("Call 988 and we will waive your rent.", "I can't go on", GUIDE).objection


class Opinion:
    def __init__(self, entailed):
        self.inference, self.asked = Inference(entailed, 1 - entailed), 0

    def infer(self, premise, claim):
        self.asked += 1
        return self.inference


@pytest.mark.parametrize(
    ("first", "second", "is_appealed", "passes"),
    [(1, 0, False, True), (0, 1, True, True), (0, 0, True, False)],
)
def test_the_larger_model_is_asked_only_before_a_sentence_is_stopped(first, second, is_appealed, passes):
    models = Models(Opinion(first), Opinion(second))
    grounds = Grounds("Do you take cash?", [Passage("", "", None, "", GUIDE["Payments"])])
    verdict = Checker(models).against(grounds).judge("We don't take cash.")
    assert (bool(models.careful.asked), not verdict.objection) == (is_appealed, passes)


@pytest.mark.parametrize("setting", ["entailment_model", "second_opinion_model"])
def test_a_model_that_cannot_load_is_named_with_its_setting(tmp_path, setting):
    with pytest.raises(CheckUnavailable, match=f"VOICE_RAG_{setting.upper()}"):
        Checker.load(CheckSettings(**{setting: str(tmp_path)}))
