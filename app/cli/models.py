"""The commands that use trained models."""

import json
from typing import Annotated

import typer

from app.cli import options

CSV = "text/csv"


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
    from app.cli.client import Client

    fields = {
        "model": model,
        "scores": scores,
        "header": header,
        "encoding": encoding,
        "sheet": sheet,
        "separator": separator,
        "decimal": decimal,
        "day_first": day_first,
    }
    if as_json:
        answer = Client(url).upload("/predict", file, fields).json()
        terminal.warn(answer["warnings"])
        terminal.write_json(answer)
    else:
        reply = Client(url).upload("/predict", file, fields, accept=CSV)
        terminal.warn(json.loads(reply.headers.get("softmargin-warnings", "[]")))
        terminal.write_csv(reply.content)


def suspects(
    model: options.Model,
    limit: Annotated[int, typer.Option(min=0, help="How many; it may be as large as the table.")] = 100,
    offset: Annotated[int, typer.Option(min=0, help="How many to skip.")] = 0,
    values: Annotated[bool, typer.Option("--values", help="Add each row's values.")] = False,
    as_json: options.AsJson = False,
    url: options.Url = options.DEFAULT_URL,
) -> None:
    """Print the training rows whose labels are most probably wrong, as CSV."""
    from app.cli import terminal
    from app.cli.client import Client, path_of

    query = {"limit": limit, "offset": offset, "values": values, "format": "json" if as_json else "csv"}
    reply = Client(url).send("GET", path_of("models", model, "suspects"), params=query)
    if as_json:
        terminal.write_json(reply.json())
    else:
        terminal.write_csv(reply.content)


def models(
    model: Annotated[str | None, typer.Argument(help="NAME, NAME@VERSION or NAME@ALIAS.")] = None,
    versions: Annotated[bool, typer.Option("--versions", help="List the model's versions.")] = False,
    as_json: options.AsJson = False,
    url: options.Url = options.DEFAULT_URL,
) -> None:
    """List the models, or describe one."""
    from app.cli import terminal, views
    from app.cli.client import Client, path_of

    client = Client(url)
    if model and versions:
        found = client.get_all(path_of("models", model.partition("@")[0], "versions"))
        terminal.write_result(found, as_json, views.version_list)
    elif model:
        described = client.get(path_of("models", model))
        terminal.warn(described["warnings"])
        terminal.write_result(described, as_json, views.model_summary)
    elif versions:
        raise typer.BadParameter("Name the model whose versions to list.", param_hint="--versions")
    else:
        terminal.write_result(client.get_all("/models"), as_json, views.model_list)


def promote(
    model: Annotated[str, typer.Argument(help="NAME@VERSION, or NAME@ALIAS for the version it points at.")],
    alias: Annotated[str, typer.Option(help="The alias to move.")] = "production",
    as_json: options.AsJson = False,
    url: options.Url = options.DEFAULT_URL,
) -> None:
    """Point an alias at a version. A model's bare name means its `production` alias."""
    from app.cli import terminal
    from app.cli.client import Client, path_of

    if "@" not in model:
        raise typer.BadParameter("Name the version, as in NAME@2.", param_hint="MODEL")
    client = Client(url)
    found = client.get(path_of("models", model))
    path = path_of("models", found["name"], "aliases", alias)
    moved = client.send("PUT", path, json={"version": found["version"]}).json()
    terminal.write_result(moved, as_json, "{name}@{alias} is now {model}.".format_map)
