"""Predictions from a model's file. They take the service's own path, without the service."""

from pathlib import Path
from typing import BinaryIO

from app.cli.failures import CommandError, ExitCode, with_exit_codes
from app.cli.groups import Fields
from app.operations.predict_request import PredictFields, PredictRequest
from app.operations.scoring import score
from app.operations.served import Served
from app.wire.contents import Contents
from softmargin.client.record import Record, read_record
from softmargin.estimator.running import compiled
from softmargin.fields import validate
from softmargin.limits import ANY_SIZE
from softmargin.warm_up import warm_scoring


def predict_offline(path: Path, table: BinaryIO, fields: Fields, *, as_csv: bool) -> Record:
    """What `Client.predict_csv` or `Client.predict` would answer, with the file's name in `model`."""
    try:
        content = path.read_bytes()
    except OSError as error:
        raise CommandError(f"{path} cannot be read: {error.strerror}.", ExitCode.USAGE) from error
    with with_exit_codes(), compiled(warm_scoring, verbose=None) as progress:
        asked = validate(PredictFields, fields | {"model": str(path)})
        served = Served(path.stem, 0, content)
        served.reference = asked.model
        progress.show(None, "scoring")
        request = PredictRequest(asked.model, asked, Contents(fields, table.read()), as_csv)
        result = score(served, request.read(served, ANY_SIZE), asked)
        body = bytes(request.write(result).body)
    return Record(csv=body, model=asked.model, warnings=result.warnings) if as_csv else read_record(body)
