"""One version of a model, in words that need no knowledge of the methods."""

from rich.console import RenderableType
from rich.text import Text

from app.cli.advice import in_command_words
from app.cli.terminal import printable
from app.cli.views import parts
from app.cli.views.parts import Json, count

BAR_WIDTH = 24
LEARNERS = {
    "tree": "boosted trees",
    "rbf": "boosted RBF networks",
    "svm": "a support vector machine",
    "kernel": "a kernel model",
    "linear": "a linear model",
}
EARLY_ENDINGS = {
    "perfect_hypothesis": "early, as it already fitted every row",
    "no_useful_hypothesis": "early, as more rounds did not help",
    "time_limit": "at the time limit",
}
HELD_OUT = {
    "random": "on rows that it had not seen",
    "group": "on values of {column} that it had not seen",
    "time": "on rows with a later {column} than it had seen",
}


def model_summary(model: Json) -> RenderableType:
    aliases = f"  {', '.join(model['aliases'])}" if model["aliases"] else ""
    title = Text.assemble((printable(model["model"]), "bold"), (printable(aliases), "green"))
    metrics = model["metrics"]
    return parts.paragraphs(
        title,
        parts.facts(_training(model)),
        parts.facts(_errors(model)),
        parts.classes(metrics["validation"] or metrics["training"]),
        _importance(model),
        _comparison(model),
        _wrong_labels(model),
    )


def _training(model: Json) -> dict[str, str | None]:
    left_out = [[f"{column['name']} ({in_command_words(column['reason'])})"] for column in model["ignored"]]
    reviews = model["reviews"]
    return {
        "Predicts": f"{model['target']}, from {count(len(model['features']), 'column')}",
        "Learnt from": f"{count(model['rows'], 'row')}, in {model['fit_seconds']:.1f} s",
        "Reviews": reviews
        and "{reviewed:,}: {corrected:,} corrected, {dropped:,} dropped".format_map(reviews),
        "Left out": ", ".join(row[0] for row in parts.shortened(left_out)),
        "Labeller": model["labeller"],
        "Method": _method(model),
        "Stopped": EARLY_ENDINGS.get(model["stopped"]),
        "Threshold": ", ".join(
            f"{label} from {least:g}" for label, least in (model["threshold"] or {}).items()
        ),
    }


def _method(model: Json) -> str:
    """Parameters are shown only to someone who named an algorithm."""
    if model["algorithm"] != "auto":
        params = " ".join(f"{name}={value}" for name, value in model["params"].items())
        return f"{LEARNERS[model['learner']]}, by {model['algorithm']} with {params}"
    shares: dict[str, float] = {}
    for member in model["members"]:
        shares[member["learner"]] = shares.get(member["learner"], 0) + member["share"]
    ranked = sorted(shares.items(), key=lambda item: -item[1])
    if len(ranked) == 1:
        return LEARNERS[ranked[0][0]]
    return "a blend: " + ", ".join(f"{LEARNERS[learner]} ({share:.0%})" for learner, share in ranked)


def _errors(model: Json) -> dict[str, str | None]:
    validation, training = model["metrics"]["validation"], model["metrics"]["training"]
    if validation is None:
        return {"Error": f"{training['error']:.1%} on its own training rows. Expect more on new ones."}
    split = model["split"] or {"by": "random"}
    rows = HELD_OUT[split["by"]].format_map(split)
    return parts.error_facts(validation, f"{rows}. A wrong label counts as an error too.") | {
        "Training": f"{training['error']:.1%} error on the rows that it learnt from"
    }


def _importance(model: Json) -> RenderableType:
    rows = [
        [found["name"], f"{found['importance']:6.1%} " + "█" * round(found["importance"] * BAR_WIDTH)]
        for found in model["importance"]
    ]
    return parts.table(["Column", "How much the model goes by it"], parts.shortened(rows), words=2)


def _comparison(model: Json) -> str | None:
    if not (found := model["comparison"]):
        return None
    earlier = found["model"] or "the version before it"
    on = "the reviewed rows" if found["on"] == "reviewed_rows" else "the mended table"
    verdict = parts.compared(model["model"], found["error"], earlier, found["earlier_error"], found)
    return f"Judged on {on}, {verdict}"


def _wrong_labels(model: Json) -> str | None:
    """Nothing for a model of an earlier release, whose estimate has no range."""
    if model["noise_range"] is None:
        return None
    if model["near_chance"]:
        return "The model does hardly better than the baseline, so it cannot tell how many labels are wrong."
    estimate = (
        f"About {parts.with_range(model['estimated_noise'], model['noise_range'])} of the labels look wrong."
    )
    if model["dataset"] is None:  # there are no rows to review
        return estimate
    return (
        f"{estimate}\nA mistake that many similar rows share shows only in a review. To get rows to review:\n"
        f"  softmargin queue {model['model']} > queue.csv"
    )
