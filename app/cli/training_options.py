"""The options of `train` and `retrain`."""

from typing import Annotated, Any, Literal

import typer

from app.cli import options
from app.cli.groups import Fields, Group

COLUMNS = "Columns"
VALIDATION = "Validation"
METHOD = "Method"


def _option(panel: str, help_text: str, metavar: str | None = None) -> Any:
    return typer.Option(help=help_text, metavar=metavar, rich_help_panel=panel)


def _training(
    dataset: Annotated[
        str | None, typer.Option(metavar="ID", help="A stored table, in place of FILE.")
    ] = None,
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
    labeller: Annotated[str | None, _option(COLUMNS, "It says who gave each label.", "COLUMN")] = None,
    group: Annotated[
        str | None, _option(VALIDATION, "Hold out all rows of a customer, say, together.", "COLUMN")
    ] = None,
    time: Annotated[str | None, _option(VALIDATION, "Score later rows by earlier ones.", "COLUMN")] = None,
    split: Annotated[
        Literal["auto", "random"] | None,
        _option(VALIDATION, "auto (the default) looks for a --group or --time column."),
    ] = None,
    folds: Annotated[int | None, _option(VALIDATION, "Cross-validation folds; 0 fits once.")] = None,
    class_weight: Annotated[
        list[str] | None, _option(METHOD, "A class's weight (repeatable), or `balanced`.", "CLASS=WEIGHT")
    ] = None,
    algorithm: Annotated[
        str | None, _option(METHOD, "auto (the default), adaboost, adaboost_reg, lp_reg or qp_reg.")
    ] = None,
    learner: Annotated[str | None, _option(METHOD, "tree, rbf or svm.")] = None,
    param: Annotated[
        list[str] | None,
        _option(METHOD, "Such as depth=3, or c=0.1,1 to search both. Repeatable.", "NAME=VALUE"),
    ] = None,
    seed: Annotated[int | None, _option(METHOD, "The same seed gives the same model.")] = None,
    time_limit: Annotated[float | None, _option(METHOD, "Keep the best model by then.", "SECONDS")] = None,
    threshold: options.Threshold = None,
    force: options.Force = False,
) -> Fields:
    return locals() | {
        "param": None,
        "params": parse_params(param) if param else None,
        "class_weight": _class_weight_field(class_weight) if class_weight else None,
        "threshold": options.threshold_field(threshold),
        "force": force or None,
    }


Training = Annotated[Fields, Group(_training)]


def parse_params(pairs: list[str]) -> dict[str, Any]:
    """Values that are separated by commas, or given for the same name, become a list to search."""
    params: dict[str, list[Any]] = {}
    for pair in pairs:
        name, text = options.split_pair(pair, "--param")
        params.setdefault(name, []).extend(map(options.typed, text.strip("[]").split(",")))
    return {name: values if len(values) > 1 else values[0] for name, values in params.items()}


def _class_weight_field(pairs: list[str]) -> str | dict[str, Any]:
    if pairs == ["balanced"]:
        return "balanced"
    weights = (options.split_pair(pair, "--class-weight") for pair in pairs)
    return {label: options.typed(weight) for label, weight in weights}
