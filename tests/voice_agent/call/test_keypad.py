import asyncio

import pytest

from tests.virtual_time import on_virtual_time
from voice_agent.call.keypad import Keypad


@pytest.mark.parametrize(
    ("keys", "lines"),
    [
        ("0", ["0"]),
        ("0207946#", ["0207946"]),
        ("55*212555", ["212555"]),
        ("12#34", ["12", "34"]),
        ("#*A", []),
    ],
)
@on_virtual_time
async def test_key_presses_become_lines(keys, lines):
    sent = []
    keypad = Keypad(sent.append)
    for key in keys:
        keypad.press(key)
        await asyncio.sleep(1)
    await asyncio.sleep(3)
    assert sent == lines
