"""Moving what waits in the spool to the backend."""

import json
import logging
import time
from collections.abc import Sequence

from filelock import Timeout

from telemetry.assessment import Assessment, Source
from telemetry.backend import Backend
from telemetry.errors import RefusedError
from telemetry.spool import CORRECTION, Parcel, Spool

# A thumb can arrive before its turn ends, or while another machine still holds the trace.
_ASSESSMENT_PATIENCE_S = 7 * 24 * 3600
logger = logging.getLogger(__name__)


def deliver(spool: Spool, backend: Backend, *, wait: bool = False) -> int:
    """Sends all that is due, and returns how many traces went. Raises if the backend is out of reach.

    One process delivers at a time; without `wait`, the others leave it to that one. A parcel is removed only
    once it is acknowledged, and always carries the same ids, so a repeat overwrites itself.
    """
    sent = 0
    spool.release_abandoned()
    if not (spool.due("trace", 1) or spool.due("thumb", 1) or spool.due("score", 1)):
        return sent
    lock = spool.delivery_lock()
    try:
        lock.acquire(blocking=wait)
    except Timeout:
        return sent
    try:
        while parcels := spool.due("trace") or spool.due("thumb") or spool.due("score"):
            is_mlflow = backend.connect() is not None
            if parcels[0].kind == "trace":
                if is_mlflow and (stale := [p.trace_id for p in parcels if p.name == CORRECTION]):
                    backend.withdraw(stale)
                sent += _export(spool, backend, parcels)
            elif is_mlflow:
                _assess(spool, backend, parcels)
            else:
                spool.remove(parcels)
    finally:
        lock.release()
    return sent


def _export(spool: Spool, backend: Backend, parcels: Sequence[Parcel]) -> int:
    try:
        backend.export([parcel.body for parcel in parcels])
    except RefusedError as refusal:
        if len(parcels) > 1:
            return sum(_export(spool, backend, [parcel]) for parcel in parcels)
        logger.warning("Trace %s is kept for another try: %s", parcels[0].trace_id, refusal)
        _postpone(spool, parcels[0])
        return 0
    spool.remove(parcels)
    return len(parcels)


def _assess(spool: Spool, backend: Backend, parcels: Sequence[Parcel]) -> None:
    done = list(parcels)
    for parcel in parcels:
        try:
            source: Source = "caller" if parcel.kind == "thumb" else "voice-rag"
            value = json.loads(parcel.body)
            backend.assess(Assessment(parcel.trace_id, parcel.name, value, source, time=parcel.created))
        except RefusedError:
            if time.time() - parcel.created < _ASSESSMENT_PATIENCE_S:
                _postpone(spool, parcel)
                done.remove(parcel)
    spool.remove(done)


def _postpone(spool: Spool, parcel: Parcel) -> None:
    """The longer a parcel has been refused, the less often it is tried."""
    spool.postpone(parcel, min(max(2, (time.time() - parcel.created) / 4), 600))
