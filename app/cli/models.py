"""The commands that use trained models."""

from typing import Annotated

import typer

from app.cli import options


def predict(
    model: options.Model,
    file: options.TableFile,
    scores: Annotated[bool, typer.Option("--scores", help="Add the ensemble's votes.")] = False,
    header: options.Header = None,
    encoding: options.Encoding = None,
    sheet: options.Sheet = None,
    separator: options.Separator = None,
    decimal: options.Decimal = None,
    day_first: options.DayFirst = None,
    as_json: options.AsJson = False,
    url: options.Url = options.DEFAULT_URL,
) -> None:
    """Print a label and probabilities for each row of a table, as CSV."""
    from app.cli import terminal
    from app.cli.connection import connect

    fields = {
        "scores": scores,
        "header": header,
        "encoding": encoding,
        "sheet": sheet,
        "separator": separator,
        "decimal": decimal,
        "day_first": day_first,
    }
    with connect(url) as client:
        answer = (client.predict if as_json else client.predict_csv)(model, file, **fields)
    terminal.warn(answer.warnings)
    if as_json:
        terminal.write_json(answer)
    else:
        terminal.write_csv(answer.csv)


def suspects(
    model: options.Model,
    limit: Annotated[int, typer.Option(min=0, help="How many; it may be as large as the table.")] = 100,
    offset: Annotated[int, typer.Option(min=0, help="How many to skip.")] = 0,
    label: Annotated[str | None, typer.Option(help="Only rows with this label.")] = None,
    min_score: Annotated[float, typer.Option(min=0, max=1, help="Only rows that score this or more.")] = 0,
    values: Annotated[bool, typer.Option("--values", help="Add each row's values.")] = False,
    as_json: options.AsJson = False,
    url: options.Url = options.DEFAULT_URL,
) -> None:
    """Print the training rows whose labels are most probably wrong, as CSV."""
    from app.cli import terminal
    from app.cli.connection import connect

    query = {"limit": limit, "offset": offset, "label": label, "min_score": min_score, "values": values}
    with connect(url) as client:
        if as_json:
            terminal.write_json(client.suspects(model, **query))
        else:
            terminal.write_csv(client.suspects_csv(model, **query))


def models(
    model: Annotated[str | None, typer.Argument(help="NAME, NAME@VERSION or NAME@ALIAS.")] = None,
    versions: Annotated[bool, typer.Option("--versions", help="List the model's versions.")] = False,
    as_json: options.AsJson = False,
    url: options.Url = options.DEFAULT_URL,
) -> None:
    """List the models, or describe one."""
    from app.cli import terminal, views
    from app.cli.connection import connect

    if versions and not model:
        raise typer.BadParameter("Name the model whose versions to list.", param_hint="--versions")
    with connect(url) as client:
        if not model:
            terminal.write_result(client.models(), as_json, views.model_list)
        elif versions:
            terminal.write_result(client.versions(model.partition("@")[0]), as_json, views.version_list)
        else:
            described = client.model(model)
            terminal.warn(described.warnings)
            terminal.write_result(described, as_json, views.model_summary)


def promote(
    model: Annotated[str, typer.Argument(help="NAME@VERSION, or NAME@ALIAS for the version it points at.")],
    alias: Annotated[str, typer.Option(help="The alias to move.")] = "production",
    as_json: options.AsJson = False,
    url: options.Url = options.DEFAULT_URL,
) -> None:
    """Point an alias at a version. A model's bare name means its `production` alias."""
    from app.cli import terminal
    from app.cli.connection import connect

    if "@" not in model:
        raise typer.BadParameter("Name the version, as in NAME@2.", param_hint="MODEL")
    with connect(url) as client:
        moved = client.promote(model, alias)
    terminal.write_result(moved, as_json, "{name}@{alias} is now {model}.".format_map)
