"""The `train` command."""

import json
from typing import TYPE_CHECKING, Annotated, Any

import typer

from app.cli import options
from softmargin.errors import SoftmarginError

if TYPE_CHECKING:
    from softmargin import Client

COLUMNS = "Columns"
METHOD = "Method"


def _option(panel: str, help_text: str, metavar: str | None = None) -> Any:
    return typer.Option(help=help_text, metavar=metavar, rich_help_panel=panel)


def train(
    file: options.TableFile,
    name: Annotated[str, typer.Option(help="The model's name. Each training adds a version to it.")],
    target: Annotated[str, typer.Option(help="The column of labels.")],
    ignore: Annotated[list[str] | None, _option(COLUMNS, "Leave it out. Repeatable.", "COLUMN")] = None,
    keep: Annotated[
        list[str] | None, _option(COLUMNS, "Use it although it looks like an id. Repeatable.", "COLUMN")
    ] = None,
    categorical: Annotated[
        list[str] | None, _option(COLUMNS, "Treat its values as categories. Repeatable.", "COLUMN")
    ] = None,
    id_column: Annotated[
        str | None, _option(COLUMNS, "It names the rows in suspects and predictions.", "COLUMN")
    ] = None,
    weight: Annotated[str | None, _option(COLUMNS, "It holds row weights.", "COLUMN")] = None,
    class_weight: Annotated[
        list[str] | None, _option(COLUMNS, "A class's weight (repeatable), or `balanced`.", "CLASS=WEIGHT")
    ] = None,
    algorithm: Annotated[
        str | None, _option(METHOD, "auto (the default), adaboost, adaboost_reg, lp_reg or qp_reg.")
    ] = None,
    learner: Annotated[str | None, _option(METHOD, "tree, rbf or svm.")] = None,
    param: Annotated[
        list[str] | None,
        _option(METHOD, "Such as depth=3, or c=0.1,1 to search both. Repeatable.", "NAME=VALUE"),
    ] = None,
    folds: Annotated[int | None, _option(METHOD, "Cross-validation folds; 0 fits once.")] = None,
    seed: Annotated[int | None, _option(METHOD, "The same seed gives the same model.")] = None,
    time_limit: Annotated[float | None, _option(METHOD, "Keep the best model by then.", "SECONDS")] = None,
    header: options.Header = None,
    encoding: options.Encoding = None,
    sheet: options.Sheet = None,
    separator: options.Separator = None,
    decimal: options.Decimal = None,
    day_first: options.DayFirst = None,
    detach: Annotated[bool, typer.Option("--detach", help="Print the job's id, and do not wait.")] = False,
    as_json: options.AsJson = False,
    url: options.Url = options.DEFAULT_URL,
) -> None:
    """Train a model on a table, and describe it. Ctrl-C cancels the job."""
    from app.cli import terminal, views
    from app.cli.connection import connect

    fields: dict[str, Any] = {
        "ignore": ignore or None,
        "keep": keep or None,
        "categorical": categorical or None,
        "params": parse_params(param) if param else None,
        "id_column": id_column,
        "weight": weight,
        "class_weight": _class_weight_field(class_weight) if class_weight else None,
        "algorithm": algorithm,
        "learner": learner,
        "folds": folds,
        "seed": seed,
        "time_limit": time_limit,
        "header": header,
        "encoding": encoding,
        "sheet": sheet,
        "separator": separator,
        "decimal": decimal,
        "day_first": day_first,
    }
    with connect(url) as client:
        queued = client.train(file, name=name, target=target, wait=False, **fields)
        terminal.warn(queued.warnings)  # now, while the job can still be cancelled
        if detach:
            terminal.write_result(queued, as_json, lambda job: job.id)
            return
        try:
            job = client.wait(queued)
        except KeyboardInterrupt:
            terminal.say(_cancel(client, queued.id))
            raise
        terminal.warn(warning for warning in job.warnings if warning not in queued.warnings)
        terminal.write_result(client.model(job.model), as_json, views.model_summary)


def _cancel(client: "Client", job_id: str) -> str:
    try:
        client.cancel(job_id)
    except SoftmarginError as error:
        return f"Job {job_id} was not cancelled. {error}"
    return f"Job {job_id} is cancelled."


def parse_params(pairs: list[str]) -> dict[str, Any]:
    """Values that are separated by commas, or given for the same name, become a list to search."""
    params: dict[str, list[Any]] = {}
    for pair in pairs:
        name, text = _split(pair, "--param")
        params.setdefault(name, []).extend(map(_typed, text.strip("[]").split(",")))
    return {name: values if len(values) > 1 else values[0] for name, values in params.items()}


def _class_weight_field(pairs: list[str]) -> str | dict[str, Any]:
    if pairs == ["balanced"]:
        return "balanced"
    weights = (_split(pair, "--class-weight") for pair in pairs)
    return {label: _typed(weight) for label, weight in weights}


def _split(pair: str, option: str) -> tuple[str, str]:
    name, _, value = pair.rpartition("=")  # a label may hold the sign, as in >=50K
    if not name or not value:
        raise typer.BadParameter(f"{pair!r} is not of the form NAME=VALUE.", param_hint=option)
    return name, value


def _typed(text: str) -> Any:
    """A number, true, false or null if it is one, and else the text. The service checks the rest."""
    for parse in (json.loads, float):
        try:
            return parse(text)
        except ValueError:
            continue
    return text.strip()
