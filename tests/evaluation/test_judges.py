"""MLflow's real scorers, with a simulated model behind them."""

import pytest

from evaluation.questions import Question
from evaluation.results import Outcome, Passage

QUESTION = Question(id=1, question="What is the late fee?", answer="Four percent.")
PASSAGES = (
    Passage("fees.md", "Fees", "The late fee is 4%."),
    Passage("pets.md", "Pets", "Cats are welcome."),
)
OUTCOME = Outcome("a" * 32, "", "You pay 4%.", "answered", PASSAGES)


def judge():
    from evaluation.judges import Judge

    return Judge("gpt-5.6-luna")(QUESTION, OUTCOME)


def about_cats_alone(prompt):
    return "Cats" in prompt and "late fee is" not in prompt


def test_each_scorer_sees_the_question_and_gives_its_verdict(chat_model):
    chat_model.reply = lambda prompt: {
        "result": "no" if about_cats_alone(prompt) else "yes",
        "rationale": "So.",
    }
    assert {name: verdict.score for name, verdict in judge().items()} == {
        "judge_correctness": 1,
        "judge_groundedness": 1,
        "judge_relevance": 0.5,
    }
    assert len(chat_model.prompts) == 4 and all(QUESTION.question in prompt for prompt in chat_model.prompts)


@pytest.mark.parametrize(
    "failure", [400, {"result": "perhaps", "rationale": "Hard to say."}, "no JSON object"]
)
def test_a_judges_error_is_reported_and_not_scored(chat_model, failure):
    chat_model.reply = lambda prompt: (
        failure if about_cats_alone(prompt) else {"result": "yes", "rationale": "So."}
    )
    verdicts = judge()
    assert verdicts["judge_relevance"].error and verdicts["judge_relevance"].score is None
    assert verdicts["judge_correctness"].score == 1
