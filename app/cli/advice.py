"""The service's messages, reworded for a terminal.

A message names a request's fields in backticks, as in "Set `sheet`", and never a route. Here they become
options, as on the dashboard they become controls. What is in single quotes is the user's, and stays.
"""

import re

# The fields that have an option of the same name.
FIELDS = (
    *("header", "encoding", "sheet", "separator", "decimal", "day_first", "name", "target", "dataset"),
    *("ignore", "keep", "categorical", "id_column", "weight", "labeller", "group", "time", "split", "folds"),
    *("class_weight", "algorithm", "learner", "seed", "time_limit", "threshold", "force", "all"),
    *("pass_through", "explain", "values", "label", "against", "hours"),
)
OPTIONS = {field: "--" + field.replace("_", "-") for field in FIELDS} | {"params": "--param"}
OPPOSITES = {"header": "--no-header", "day_first": "--month-first"}
NEXT_STEPS = {
    r"^There is no model ": "`softmargin models` lists them.",
    r"^There is no job ": "`softmargin jobs` lists them.",
    r"^There is no dataset ": "`softmargin datasets` lists them.",
    r"^Model '(.*)' has no (version|alias) ": r"`softmargin models \1 --versions` lists them.",
    r"^Model '(.*)' has the alias '(.*)'\.": r"`softmargin delete \1 --alias \2` deletes this one.",
    r"^The alias '(.*)' points at (.*)@": r"Use `softmargin promote`, or `softmargin delete \2 --alias \1`.",
}

_VALUE = r"""true or false|true|false|"\w+"|'.'|\d+"""
_FIELD = rf"`(?P<field>\w+)(?:(?:=|: )(?P<value>{_VALUE}))?`"  # `sheet`, `all=true`, `folds: 0`
_SETTING = rf"(?P<verb>\b[Ss]et )?{_FIELD}(?(verb)(?: to (?P<to>{_VALUE}))?)"  # set `header` to false
_REFUSED = r"The field '(?P<refused>\w+)'"
_QUOTED = r"(?<!\w)'.*?'(?!\w)"
_MENTION = re.compile(f"{_SETTING}|{_REFUSED}|{_QUOTED}")


def in_command_words(message: str) -> str:
    return _MENTION.sub(_as_option, message)


def with_next_step(message: str) -> str:
    for pattern, step in NEXT_STEPS.items():
        if found := re.match(pattern, message):
            return f"{message} {found.expand(step)}"
    return message


def _as_option(mention: re.Match[str]) -> str:
    field, value = mention["field"] or mention["refused"], mention["value"] or mention["to"]
    if field not in OPTIONS:
        return mention[0]
    verb = {"Set ": "Pass ", "set ": "pass "}.get(mention["verb"], "")
    option = OPTIONS[field]
    opposite = OPPOSITES.get(field, f"no {option}")
    flags = {None: option, "true": option, "false": opposite, "true or false": f"{option} or {opposite}"}
    return verb + (flags.get(value) or f"{option} " + value.strip('"'))
