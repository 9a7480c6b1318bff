import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.fakes.openai import tokens
from voice_agent.checking.asides import AnswerFilter

ANSWER = "The fee is $575."
CALL = '{"name": "query_info", "arguments": {"query": "the \\"fee\\" }"}}'


def filtered(chunks, **options):
    answers = AnswerFilter(**options)
    return "".join(map(answers.push, chunks)) + answers.flush()


@pytest.fixture(params=[lambda text: [text], tokens, list], ids=["whole", "by token", "by character"])
def chunked(request):
    return request.param


@pytest.mark.parametrize(
    "reply",
    [
        f"<think>It may be $45.</think>\n\n{ANSWER}",
        f"<Deliberation level='2'>It may be <b>$45</b>.</Deliberation>{ANSWER}",
        f"<seed:think>Hm.</seed:think><answer>{ANSWER}</answer>",
        f"[THINK]It may be $45.[/THINK]{ANSWER}",
        f"◁think▷It may be $45.◁/think▷{ANSWER}",
        f"<|begin_of_thought|>It may be $45.<|end_of_thought|>{ANSWER}<|im_end|>",
        f"<|channel|>analysis<|message|>$45?<|end|><|start|>assistant<|channel|>final<|message|>{ANSWER}",
        f"<|channel>thought\nIt may be $45.<channel|>{ANSWER}",
        f"analysisIt may be $45.assistantfinal{ANSWER}",
        f"Okay, the user wants the fee. It may be $45.\n</think>\n{ANSWER}",
        f"We need to answer from the passage.</reasoning>{ANSWER}",
        f"Thought: it may be $45.\nAction: query_info\nFinal Answer: {ANSWER}",
        f"<tool_call>{CALL}</tool_call>{ANSWER}",
        f"<function=query_info>{CALL}</function>{ANSWER}",
        f"```json\n{CALL}\n```\n{ANSWER}",
        f"[{CALL}] {ANSWER}",
        f'query_info(query="fee (appraisal)") {ANSWER}',
        f'{ANSWER} [functions.lookup(id="7")]',
        f"{ANSWER} [TOOL_CALLS]query_info[ARGS]{CALL}",
        f"{ANSWER}<think>It was cut off in mid",
        'The fee is <spell>$575</spell>.<break time="1s"/>',
        f"<cheerfully>{ANSWER}",
    ],
)
def test_only_the_answer_is_kept(reply, chunked):
    assert filtered(chunked(reply)).strip() == ANSWER


@pytest.mark.parametrize(
    "reply",
    [
        "A score < 620 or > 850 needs form(s) 223(f) [see page 2], at <https://a.gov/x_y>.",
        "Write to first_last@example.com or Example.Com in the U.S. Go to step 1. Then sign.",
        "The user name is on your card. We need to check it.",
        "Okay.",
        "",
    ],
)
def test_an_ordinary_reply_is_unchanged(reply, chunked):
    assert filtered(chunked(reply)) == reply


def test_an_ordinary_reply_is_not_held_back():
    answers = AnswerFilter()
    assert answers.push("The waiver fee is") == "The waiver fee is"
    assert answers.push(" low.") + answers.push(" You") == " low. You"


def test_a_model_that_once_closed_unopened_reasoning_is_held_until_it_does_again(chunked):
    reply, first = f"Fees vary. It may be $45.</think>{ANSWER}", AnswerFilter()
    assert first.push(reply) + first.flush() == ANSWER
    assert first.reasons_first
    assert filtered(chunked(reply), reasons_first=True) == ANSWER
    assert filtered(chunked(ANSWER), reasons_first=True) == ANSWER


@pytest.mark.parametrize(
    ("reply", "mended"),
    [
        ("Let me check.The fee is $5.It's due.I know.", "Let me check. The fee is $5. It's due. I know."),
        ("**Fees:**\n- **None**\nAsk us.", "**Fees:**\n- **None**.\nAsk us."),
        ("Is it FHA?VA loans differ.", "Is it FHA? VA loans differ."),
        ("You need:\n1. A W-2\n2. 5%\n- An ID", "You need:\n1. A W-2.\n2. 5%.\n- An ID"),
        ("You need: 1. A W-2 2. An ID 3) a pen", "You need: 1. A W-2. 2. An ID. 3) a pen"),
    ],
)
def test_sentences_and_list_items_are_kept_apart(reply, mended, chunked):
    assert filtered(chunked(reply)) == mended


@given(st.text("abc <>/.\n{}`"), st.sampled_from(["think", "plan", "tool_call"]), st.data())
def test_nothing_between_tags_gets_through_however_it_is_chunked(inside, name, data):
    reply = f"<{name}>{inside}</{name}>{ANSWER}"
    cuts = sorted(data.draw(st.lists(st.integers(0, len(reply)))))
    assert filtered(reply[a:b] for a, b in zip([0, *cuts], [*cuts, len(reply)], strict=True)) == ANSWER
