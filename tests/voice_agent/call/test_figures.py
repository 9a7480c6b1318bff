"""A wrong figure is stopped on its way to the caller."""

import pytest

FEE = "How much is the escrow waiver fee?"


@pytest.mark.parametrize("wrong", ["$1,450", "four hundred and fifty dollars"])
async def test_an_unsupported_figure_is_replaced_by_the_passage(dial, runtime_for, providers, wrong):
    providers.gpt.script = [f"If you waive escrow, the fee is {wrong}, paid at closing."]
    turn = await (await dial(runtime_for("OPENAI", "CARTESIA"))).type(FEE)
    assert turn.answer in turn.documents[0].text and "$300" in turn.answer
    assert not any(wrong in spoken for spoken in providers.sonic.spoken)
    assert turn.checks[-1].unsupported == (wrong,)


async def test_the_callers_own_figures_may_be_repeated(dial, runtime_for, providers):
    providers.gpt.script = ["With 37% down, the fee is $300."]
    turn = await (await dial(runtime_for("OPENAI"), typed=True)).type(f"I am putting 37% down. {FEE}")
    assert turn.answer == "With 37% down, the fee is $300."


async def test_markdown_is_neither_spoken_nor_shown(dial, runtime_for, providers):
    providers.gpt.script = ["The fee is **$300**. You pay `taxes` yourself."]
    turn = await (await dial(runtime_for("OPENAI", "CARTESIA"))).type(FEE)
    assert turn.answer == "The fee is $300. You pay taxes yourself."
    assert " ".join(providers.sonic.spoken) == turn.answer
