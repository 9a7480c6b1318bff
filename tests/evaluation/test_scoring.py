from dataclasses import replace
from pathlib import Path

import pytest

from evaluation.baseline import Baseline
from evaluation.errors import EvaluationError
from evaluation.gates import Gate, read_gates
from evaluation.metrics import says, score
from evaluation.questions import Question
from evaluation.results import Outcome, Passage, Verdict
from evaluation.runner import Progress, Runner
from evaluation.scorecard import Scorecard

FEE = Question(id="fee", question="What is the late fee?", sources=["fees.md"], facts=["4%"])
BOAT = Question(id="boat", question="Do you lend on boats?", answerable=False)
RIGHT = Outcome(
    "a" * 32, "", "It is 4%.", "answered", (Passage("/docs/fees.md", "", "It is 4%."),), reply_ms=100
)
DECLINED = Outcome("b" * 32, "", "I don't know.", "declined", reply_ms=300)


async def run(outcomes, questions=(FEE, BOAT), setup="", asked=None):
    async def agent(question):
        if asked is not None:
            asked.append(question.id)
        if isinstance(outcome := outcomes[question.id], BaseException):
            raise outcome
        return outcome

    progress = Progress(Path("progress"), questions, setup or str(outcomes))
    runner = Runner(agent, lambda text, public: text.replace("late", "[X]"), str)
    return [result async for result in runner.run(questions, progress)]


def test_ranking_counts_each_labelled_source_once():
    sources = ["/d/late-fees.md", "/d/fees.md", "/d/fees.md", "C:\\d\\2026\\Lock.md"]
    outcome = replace(RIGHT, passages=tuple(Passage(source, "", "") for source in sources))
    scores = score(Question(id=1, question="?", sources=["fees.md", "2026/lock.md", "gone.md"]), outcome)
    assert (scores["hit_at_1"], scores["hit_at_3"], scores["mrr"], scores["recall"]) == (0, 1, 0.5, 2 / 3)
    assert scores["ndcg"] == pytest.approx((0.6309 + 0.4307) / (1 + 0.6309 + 0.5), abs=1e-4)


@pytest.mark.parametrize(
    ("answer", "fact", "present"),
    [
        ("It is five percent.", "5%", True),
        ("Up to 7500 dollars", "$7,500", True),
        ("A two-year wait", "2 years", True),
        ("Within forty-five days", "45 days", True),
        ("5.50%", "5.5%", True),
        ("About 2.5 million", "$2,500,000|2.5 million", True),
        ("It is 3.5%, or 15%.", "5%", False),
        ("$1,500", "$500", False),
        ("A gifted house", "gift", False),
        ("Anything", "|", False),
    ],
)
def test_a_fact_is_matched_by_whole_words_and_numbers(answer, fact, present):
    assert says(answer, fact) is present


async def test_declines_are_right_or_wrong_by_the_label():
    card = Scorecard.of(await run({"fee": DECLINED, "boat": DECLINED}), [], None)
    assert {
        name: card.metrics[name] for name in ("right_declines", "wrong_declines", "facts", "reply_p50_ms")
    } == {
        "right_declines": 1,
        "wrong_declines": 1,
        "facts": 0,
        "reply_p50_ms": 300,
    }


async def test_offers_are_counted_apart_with_whether_a_caller_would_take_them():
    offer = replace(RIGHT, answer="Is that about fees?", status="offered", offered=("/docs/fees.md",))
    card = Scorecard.of(await run({"fee": offer, "boat": offer}), [], None)
    expected = {
        "offers": 1,
        "offers_taken": 1,
        "wrong_declines": 0,
        "needless_offers": 1,
        "right_declines": 0,
    }
    assert expected.items() <= card.metrics.items()
    assert score(FEE, replace(offer, offered=("/docs/rates.md",)))["offers_taken"] == 0


async def test_an_offer_is_worse_than_an_answer_and_better_than_a_decline():
    asked = [Question(id="fee", question="Fees?", answerable=True)]
    offer = await run({"fee": replace(RIGHT, status="offered")}, asked)
    for before, is_worse in ((RIGHT, True), (DECLINED, False)):
        baseline = Baseline(metrics={}, results=await run({"fee": before}, asked))
        assert bool(baseline.regressions(offer)) is is_worse


def test_a_scripted_turn_answers_and_a_hand_over_does_not():
    scripted, pin = replace(RIGHT, status="scripted"), Question(id=1, question="Fee?", say="It is 4%.")
    assert (score(FEE, scripted)["facts"], score(pin, scripted), score(pin, RIGHT)) == (
        1,
        {"pinned": 1},
        {"pinned": 0},
    )
    assert score(FEE, replace(DECLINED, status="handed_over"))["wrong_declines"] == 1


async def test_a_row_whose_evidence_was_not_retrieved_is_listed():
    asked = [Question(id="fee", question="Fees?", evidence=["after the grace period"])]
    card = Scorecard.of(await run({"fee": RIGHT}, asked), [], None)
    assert "  fee: Fees? [evidence not retrieved]" in list(card.lines())


async def test_a_baseline_of_the_first_release_still_catches_a_worse_question():
    baseline = Baseline.read(Path(__file__).parent / "format_1" / "baseline.json")
    assert not Scorecard.of(await run({"fee": RIGHT}, [FEE]), [], baseline).failures
    assert Scorecard.of(await run({"fee": DECLINED}, [FEE]), [], baseline).worse[0].changes["facts"] == (1, 0)


async def test_a_run_without_the_baselines_judge_does_not_pass():
    results = await run({"fee": RIGHT}, [FEE])
    judged = results[0].model_copy(update={"verdicts": {"judge_correctness": Verdict(score=1)}})
    assert "add --judge" in Scorecard.of(results, [], Baseline(metrics={}, results=[judged])).failures[0]


async def test_an_outage_or_a_crash_fails_the_run_and_is_no_right_decline():
    outcomes = {"fee": OSError("disk gone"), "boat": replace(DECLINED, status="unavailable")}
    card = Scorecard.of(await run(outcomes), [], None)
    assert (card.metrics["right_declines"], card.metrics["hit_at_5"]) == (0, 0)
    assert "2 of 2 questions met an error" in card.failures[0]
    assert "disk gone" in "".join(card.lines())


async def test_gates_fail_when_missed_or_not_measured():
    Path("gates.toml").write_text('[min]\n"hit@1" = 1\njudge_correctness = 0.5\n[max]\nreply_p95_ms = 200\n')
    card = Scorecard.of(await run({"fee": RIGHT, "boat": DECLINED}), read_gates(Path("gates.toml")), None)
    assert card.failures == [
        "judge_correctness has a gate but was not measured: it needs labels, or a judge",
        "reply_p95_ms is 290; the maximum is 200",
    ]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[min]\nrecal = 0.5", "Did you mean recall"),
        ("[min]\nrecall = 90", "from 0 to 1"),
        ('[min]\nrecall = "0.9"', "without quotes"),
        ("recall = 0.9", r"under \[min\] or \[max\]"),
        ("[min\n", "line 1"),
        ("", "no gates"),
    ],
)
def test_a_wrong_gate_is_refused(text, message):
    Path("gates.toml").write_text(text)
    with pytest.raises(EvaluationError, match=message):
        read_gates(Path("gates.toml"))


async def test_a_baseline_names_the_questions_that_got_worse_wherever_they_moved():
    good = await run({"fee": RIGHT, "boat": DECLINED})
    Baseline(metrics={"facts": 1}, results=good).save(Path("base.json"))
    baseline = Baseline.read(Path("base.json"))
    assert not Scorecard.of(good, [], baseline).failures
    now = await run({"fee": replace(RIGHT, answer="It is 14%."), "boat": DECLINED}, (BOAT, FEE))
    card = Scorecard.of(now, [], baseline)
    assert [(change.now.id, change.changes) for change in card.worse] == [("fee", {"facts": (1, 0)})]
    assert card.failures and "fee: What is the [X] fee? [facts 1 -> 0]" in "".join(card.lines())
    assert not Scorecard.of(now, [Gate("worse", "max", 1)], baseline).failures


def test_saving_a_baseline_never_replaces_another_file():
    Path("questions.jsonl").write_text('{"question": "Mine"}')
    with pytest.raises(EvaluationError, match="would be overwritten"):
        Baseline.check_target(Path("questions.jsonl"))


async def test_an_interrupted_run_resumes_unless_its_set_up_changed():
    with pytest.raises(KeyboardInterrupt):
        await run({"fee": RIGHT, "boat": KeyboardInterrupt()}, setup="one")
    (saved,) = Path("progress").iterdir()
    assert "late" not in saved.read_text()
    saved.write_text(saved.read_text() + '\n1 {"cut sh')
    asked = []
    results = await run({"boat": DECLINED}, setup="one", asked=asked)
    assert ([result.status for result in results], asked) == (["answered", "declined"], ["boat"])
    await run({"fee": RIGHT, "boat": DECLINED}, setup="two", asked=asked)
    assert asked == ["boat", "fee", "boat"]
