"""Arguments and options that several client commands share."""

from typing import Annotated, Literal

import typer

DEFAULT_URL = "http://127.0.0.1:8000"
READING = "Reading the file (found from its content unless given)"

Url = Annotated[
    str,
    typer.Option(envvar="SOFTMARGIN_URL", help="The service. Its key is read from SOFTMARGIN_API_KEY."),
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON, for scripts.")]
Model = Annotated[str, typer.Argument(help="NAME, NAME@VERSION or NAME@ALIAS.")]
TableFile = Annotated[
    typer.FileBinaryRead,
    typer.Argument(help="CSV, TSV, xlsx, Parquet, JSON or JSON Lines; - for standard input."),
]

Header = Annotated[
    bool | None,
    typer.Option("--header/--no-header", help="Whether a row names the columns.", rich_help_panel=READING),
]
Encoding = Annotated[str | None, typer.Option(help="Such as shift_jis.", rich_help_panel=READING)]
Sheet = Annotated[
    str | None, typer.Option(help="A sheet's name, or its number from 1.", rich_help_panel=READING)
]
Separator = Annotated[
    str | None, typer.Option(help="One of , ; | a tab or a space.", rich_help_panel=READING)
]
Decimal = Annotated[Literal[".", ","] | None, typer.Option(help="The decimal mark.", rich_help_panel=READING)]
DayFirst = Annotated[
    bool | None,
    typer.Option("--day-first/--month-first", help="How to read 01/02/2024.", rich_help_panel=READING),
]
