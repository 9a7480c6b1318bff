"""Masking what the process logs."""

import logging
import sys
import threading
import traceback
from collections.abc import Iterable

from telemetry.masking.details import Context
from telemetry.masking.recurrence import KnownDetails
from telemetry.redaction import MASKED, find_details, hide_secrets, label_details, mask_value

RECENT_DETAILS = KnownDetails()
"""What this process's callers have lately said of themselves. A log record does not say whose call it is."""
_STANDARD_FIELDS = frozenset([*vars(logging.makeLogRecord({})), "message", "asctime"])


class _MaskingFilter(logging.Filter):
    """Changes the record itself, so that handlers which have no filter, further up, get it masked too."""

    secrets: tuple[str, ...] = ()

    def mask(self, text: str) -> str:
        text, context = hide_secrets(text, self.secrets), Context()
        return label_details(text, [*find_details(text, context), *RECENT_DETAILS.find(text, context)])

    def filter(self, record: logging.LogRecord) -> bool:
        self._mask_message(record)
        self._mask_traceback(record)
        extra = {name: value for name, value in vars(record).items() if name not in _STANDARD_FIELDS}
        for name, value in extra.items():
            # LiveKit marks a caller's own words so. Judging them takes a model, which a call cannot wait for.
            [masked] = (
                [MASKED] if name.startswith("lk.pii.") else mask_value({name: value}, self.mask).values()
            )
            setattr(record, name, masked)
        return True

    def _mask_message(self, record: logging.LogRecord) -> None:
        try:
            message = record.getMessage()
        except TypeError, ValueError, KeyError:
            message = f"{record.msg} {record.args}"
            record.msg, record.args = message, None
        if (masked := self.mask(message)) == message:
            return
        # uvicorn's access formatter unpacks the arguments, so they stay where masking each one is enough.
        arguments = tuple(mask_value(record.args, self.mask)) if isinstance(record.args, tuple) else ()
        try:
            enough = str(record.msg) % arguments == masked
        except TypeError, ValueError:
            enough = False
        record.msg, record.args = (record.msg, arguments) if enough else (masked, None)

    def _mask_traceback(self, record: logging.LogRecord) -> None:
        if record.exc_info and record.exc_info[1]:
            text = "".join(traceback.format_exception(record.exc_info[1])).rstrip()
            if (masked := self.mask(text)) != text:
                # Formatters render `exc_info` afresh, and not all of them print `exc_text`.
                record.msg, record.args = f"{record.getMessage()}\n{masked}", None
                record.exc_info = record.exc_text = None

    def print_uncaught(self, error: BaseException | None) -> None:
        if not isinstance(error, SystemExit):
            sys.stderr.write(self.mask("".join(traceback.format_exception(error))))


_FILTER = _MaskingFilter()


def mask_logs(secrets: Iterable[str] = ()) -> None:
    """Masks uncaught tracebacks, and what each log handler writes. Call it again after adding a handler."""
    _FILTER.secrets = tuple({*_FILTER.secrets, *secrets})
    loggers = [logging.root, *logging.root.manager.loggerDict.values()]
    for handler in [logging.lastResort, *(h for logger in loggers for h in getattr(logger, "handlers", ()))]:
        if handler:
            handler.addFilter(_FILTER)
    if sys.excepthook is sys.__excepthook__:
        sys.excepthook = lambda _type, error, _traceback: _FILTER.print_uncaught(error)
    if threading.excepthook is threading.__excepthook__:
        threading.excepthook = lambda failure: _FILTER.print_uncaught(failure.exc_value)
