import subprocess
import sys

LOGGING = """
import logging, threading
from telemetry.logs import mask_logs
from telemetry.privacy import Privacy
from telemetry.settings import TelemetrySettings
make_record = logging.Logger.makeRecord
logging.basicConfig(format="%(message)s | %(lk.pii.transcript)s | %(note)s")
mask_logs(["hunter2hunter2"])
assert logging.Logger.makeRecord is make_record
log = logging.getLogger("livekit.agents")
ssn, extra = "219-09-" + "9999", {"lk.pii.transcript": "it is Priya", "note": "ring 415 555 0132"}
log.warning("heard %s at %d%%", ssn, 6, extra=extra)
log.warning("heard %s-%s-%s", *ssn.split("-"), extra=extra)
Privacy(TelemetrySettings(name_model="."), b"key").text("My name is Oka" + "for, loan 48213")
log.warning("no customer %s, %s; status code 404", "Oka" + "for", 48000 + 213, extra=extra)
try:
    raise ValueError("hunter2" * 2)
except ValueError:
    log.exception("failed", extra=extra)
thread = threading.Thread(target=int, args=[ssn])
thread.start(), thread.join()
raise RuntimeError(ssn)
"""


def test_log_lines_extra_fields_and_tracebacks_are_masked():
    log = subprocess.run([sys.executable, "-c", LOGGING], capture_output=True, text=True).stderr
    assert "heard [SSN] at 6% | [MASKED] | ring [PHONE]" in log
    assert "no customer [NAME], [NUMBER]; status code 404" in log
    for line in ("heard [SSN] |", "ValueError: [KEY]", "base 10: '[SSN]'", "RuntimeError: [SSN]"):
        assert line in log
    for private in ("9999", "0132", "hunter2hunter2", "Priya", "Okafor"):
        assert private not in log
