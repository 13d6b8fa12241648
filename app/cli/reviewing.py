"""The commands that find and mend wrong labels."""

from typing import Annotated

import typer

from app.cli import options, terminal
from app.cli.connection import connect
from app.cli.views import lists, reports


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
    query = {"limit": limit, "offset": offset, "label": label, "min_score": min_score, "values": values}
    with connect(url) as client:
        if as_json:
            terminal.write_json(client.suspects(model, **query))
        else:
            terminal.write_csv(client.suspects_csv(model, **query))


def queue(
    model: options.Model,
    limit: Annotated[int, typer.Option(min=0, help="How many rows.")] = 25,
    as_json: options.AsJson = False,
    url: options.Url = options.DEFAULT_URL,
) -> None:
    """Print the rows to review next, as CSV with an empty column `reviewed_label` to fill in."""
    with connect(url) as client:
        if as_json:
            terminal.write_json(client.next_reviews(model, limit))
            return
        version = client.model(model).model
        terminal.write_csv(client.next_reviews_csv(version, limit))
    terminal.say(
        f"Fill in reviewed_label, also where the label is right. Then: softmargin review {version} FILE"
    )


def review(
    model: options.Model,
    file: Annotated[
        typer.FileBinaryRead,
        typer.Argument(
            help="A table with `reviewed_label`, and `row` or the id column; - for standard input."
        ),
    ],
    *,
    reading: options.Reading,
    as_json: options.AsJson = False,
    url: options.Url = options.DEFAULT_URL,
) -> None:
    """Send back a queue that has been filled in. All of its reviews are stored, or none."""
    with connect(url) as client:
        receipt = client.review(model, file, **reading)
    if not receipt.stored:
        terminal.warn(["No row has a reviewed_label, so nothing was stored."])
    terminal.write_result(receipt, as_json, reports.receipt)


def reviews(
    model: options.Model,
    undo: Annotated[int | None, typer.Option(metavar="ROW", min=0, help="Undo this row's review.")] = None,
    as_json: options.AsJson = False,
    url: options.Url = options.DEFAULT_URL,
) -> None:
    """List the reviews so far, the newest first, or undo one."""
    with connect(url) as client:
        if undo is None:
            terminal.write_result(client.reviews(model), as_json, lists.reviews)
        else:
            client.undo_review(model, undo)
            terminal.write_result({"undone": undo}, as_json, "Row {undone} has no review now.".format_map)


def table(
    model: options.Model,
    exact: Annotated[
        bool, typer.Option("--exact", help="Put no apostrophe before text that looks like a formula.")
    ] = False,
    url: options.Url = options.DEFAULT_URL,
) -> None:
    """Print the training table with its reviewed labels mended, as CSV."""
    with connect(url) as client:
        terminal.write_csv(client.mended_table(model, exact=exact))
