"""`ask`, `search`, `console` and `doctor` on a user's own PDF."""

import builtins
import json
import os
import signal
import subprocess
import threading
import time
import wave
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pytest

from tests.fakes import clips
from tests.fakes.server import Providers
from tests.hearing import assert_says
from tests.ingest.documents import column, pdf
from tests.programs import require
from tests.voice_agent.cli.program import COMMAND, rows, run
from voice_agent.audio.device import NoSoundDevice
from voice_agent.audio.frames import CALLER_RATE, frame, read_recording, resample
from voice_agent.cli import console as command
from voice_agent.runtime import SpeechModels
from voice_agent.settings import Settings

QUESTION = "When does the library close on Sunday?"
PAGES = [
    ["Members may borrow twelve books at a time.", "A lost card is replaced at the front desk."],
    ["The library closes at four in the afternoon on Sunday.", "Dogs must wait outside the building."],
]


@pytest.fixture(scope="module")
def speech():
    return SpeechModels.load(Settings())


@pytest.fixture(scope="module")
def desk(tmp_path_factory, speech):
    """A folder with an ingested PDF, and the question recorded at 16 and at 8 kHz."""
    folder = tmp_path_factory.mktemp("desk")
    pdf(folder / "rules.pdf", [column(72, 700, lines) for lines in PAGES])
    assert run("ingest", folder / "rules.pdf", env={"VOICE_RAG_HOME": str(folder)}).returncode == 0
    pcm = bytes(8000) + clips.record(speech.piper, QUESTION).pcm
    (folder / "question.wav").write_bytes(frame(pcm, CALLER_RATE).to_wav_bytes())
    (folder / "phone.wav").write_bytes(frame(resample(pcm, CALLER_RATE, 8000), 8000).to_wav_bytes())
    return folder


@pytest.fixture
def env(desk, mlflow_server):
    return {"VOICE_RAG_HOME": str(desk), "OTEL_EXPORTER_OTLP_ENDPOINT": mlflow_server.url}


def test_a_recorded_question_gets_a_spoken_answer_with_its_page_and_a_trace(desk, env, speech, mlflow_server):
    (row,) = rows("ask", "--audio", desk / "phone.wav", "--save", "answer.wav", env=env)
    assert row["status"] == "answered" and "four in the afternoon" in row["answer"]
    assert (Path(row["passages"][0]["source"]).name, row["passages"][0]["page"]) == ("rules.pdf", 2)
    assert_says(speech.whisper, read_recording(Path("answer.wav")), row["answer"])
    assert "four in the afternoon" in mlflow_server.wait(row["trace_id"])["response_preview"]


def test_a_batch_runs_through_the_hosted_plugins_and_survives_a_bad_row(desk, env, mlflow_server):
    batch = [
        {"id": "heard", "audio": str(desk / "question.wav")},
        {"id": "lost", "audio": "nowhere.wav"},
        {"id": 7, "question": "Thanks!", "history": [{"role": "user", "text": QUESTION}], "other": 1},
    ]
    Path("batch.jsonl").write_text("\n".join(map(json.dumps, batch)))
    with Providers() as providers:
        providers.ink.otherwise = QUESTION
        done = run("ask", "--batch", "batch.jsonl", "--json", env=env | providers.environment)
    heard, thanks = map(json.loads, done.stdout.splitlines())
    assert (heard["id"], heard["transcript"], heard["faults"]) == ("heard", QUESTION, [])
    assert "four in the afternoon" in heard["answer"] and providers.sonic.spoken
    assert (thanks["id"], thanks["status"]) == (7, "small_talk")
    assert done.returncode == 1 and "question lost: Cannot read" in done.stderr
    assert mlflow_server.wait(heard["trace_id"])["state"] == "OK"


def test_search_lists_the_nearest_passages_even_without_a_match(env):
    Path("batch.jsonl").write_text(
        f'{{"id": 1, "question": "{QUESTION}"}}\n{{"id": 2, "question": "Who won the cup?"}}'
    )
    found, missed = rows("search", "--batch", "batch.jsonl", env=env)
    assert (found["status"], found["passages"][0]["page"], missed["status"]) == ("found", 2, "no_match")
    assert missed["passages"] and "total" in found["timings_ms"]


@pytest.mark.parametrize(
    ("arguments", "env", "message"),
    [
        (["ask", "--audio", "missing.wav"], {}, "No such file"),
        (["ask", "--audio", "empty.wav"], {}, "empty"),
        (["ask", "--audio", "notes.wav"], {}, "is not audio"),
        (["ask", "--audio", "long.wav"], {}, "longer than 60 s"),
        (["ask", " "], {}, "question is empty"),
        (["ask", "Why?", "--save", "no/such.wav"], {}, "folder that exists"),
        (["search"], {}, "Give one question"),
        (["search", "Why?", "--filter", "fha"], {}, "KEY=VALUE"),
        (["search", "Why?"], {"VOICE_RAG_MAX_CALLS": "many"}, "VOICE_RAG_MAX_CALLS is wrong"),
    ],
)
def test_a_mistake_gets_one_line(arguments, env, message):
    Path("empty.wav").touch()
    Path("notes.wav").write_text("These are not sounds.\n" * 50)
    with wave.open("long.wav", "wb") as long:
        long.setparams((1, 2, 8000, 0, "NONE", ""))
        long.writeframes(bytes(2 * 8000 * 61))
    done = run(*arguments, env=env)
    assert (done.returncode, done.stdout, done.stderr.count("\n")) == (2, "", 1) and message in done.stderr


def test_the_typed_console_shows_answers_and_sources(env):
    done = run(
        "console", "--text", env=env, typed=f"{QUESTION}\n\nWhere does it say that?\nGoodbye\n{QUESTION}\n"
    )
    assert (
        done.returncode == 0 and "rules.pdf, page 2" in done.stdout and "called rules, page 2" in done.stdout
    )
    assert done.stdout.count("four in the afternoon") == 1 and "Reply in" in done.stdout


def test_doctor_names_what_is_wrong_and_passes_the_rest(env):
    with Providers() as providers:
        done = run("doctor", env=env | providers.environment | {"OPENAI_API_KEY": "sk-wrong"})
    verdicts = {line[6:22].strip(): line[:5].strip() for line in done.stdout.splitlines()}
    assert done.returncode == 1 and "check OPENAI_API_KEY" in done.stdout and verdicts["Answer"] == "FAIL"
    assert {
        verdicts[part] for part in ("Speech to text", "Text to speech", "Models", "Documents", "Traces")
    } == {"ok"}


def test_with_no_sound_device_the_console_offers_text(monkeypatch):
    monkeypatch.setattr(builtins, "__import__", without_portaudio)
    with pytest.raises(NoSoundDevice, match="console --text"):
        command.console()


def without_portaudio(name, *arguments, real=builtins.__import__, **options):
    if name == "sounddevice":
        raise OSError("PortAudio library not found")
    return real(name, *arguments, **options)


@pytest.fixture
def sound_card():
    """Two null sinks of a private PulseAudio: one feeds the microphone, and one is the speakers."""
    with TemporaryDirectory() as folder:
        socket = Path(folder, "socket")
        modules = [f"module-null-sink sink_name={name} norewinds=1" for name in ("speakers", "room")]
        modules.append(f"module-native-protocol-unix auth-anonymous=1 socket={socket}")
        Path(folder, "alsa").mkdir()
        Path(folder, "alsa", "asoundrc").write_text("pcm.!default pulse\nctl.!default pulse\n")
        env = {"PULSE_SERVER": f"unix:{socket}", "PULSE_SINK": "speakers", "PULSE_SOURCE": "room.monitor"}
        command = [
            require("pulseaudio"),
            "-n",
            "--exit-idle-time=-1",
            "--use-pid-file=no",
            *(f"--load={m}" for m in modules),
        ]
        private = {"HOME": folder, "XDG_RUNTIME_DIR": folder, "DBUS_SESSION_BUS_ADDRESS": "disabled:"}
        with subprocess.Popen(command, env=os.environ | private, stderr=subprocess.DEVNULL) as server:
            while not socket.exists() and server.poll() is None:
                time.sleep(0.05)
            yield env | {"XDG_CONFIG_HOME": folder}
            server.terminate()


@pytest.mark.parametrize("hosted", [False, True], ids=["embedded", "hosted"])
def test_the_console_hears_the_microphone_and_answers_through_the_speakers(
    desk, env, sound_card, speech, hosted
):
    with Providers() as providers:
        providers.ink.otherwise = QUESTION
        env = os.environ | env | sound_card | (providers.environment if hosted else {})
        console = subprocess.Popen(
            [*COMMAND, "console"], env=env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True
        )
        watchdog = threading.Timer(120, console.kill)
        watchdog.start()

        def shown(words):
            return next(line for line in console.stdout if words in line)

        with console:
            try:
                shown("What would you like to know?")
                record = [
                    require("parec"),
                    "-d",
                    "speakers.monitor",
                    "--latency-msec=50",
                    "--file-format=wav",
                    "answer.wav",
                ]
                with subprocess.Popen(record, env=env) as speakers:
                    try:
                        subprocess.run(
                            [require("paplay"), "-d", "room", desk / "question.wav"], env=env, check=True
                        )
                        assert "Sunday" in shown("You ")
                        assert "four in the afternoon" in shown("Agent ")
                        assert "rules.pdf, page 2" in shown("Source:")
                        shown("Reply in")
                    finally:
                        speakers.terminate()
            finally:
                console.send_signal(signal.SIGINT)
                console.communicate()
                watchdog.cancel()
    assert console.returncode == 0
    if hosted:
        assert np.abs(np.frombuffer(read_recording(Path("answer.wav")), np.int16)).max() > 4000
    else:
        assert_says(speech.whisper, read_recording(Path("answer.wav")), PAGES[1][0])
