"""Brings what earlier releases stored up to date, at loading. Nothing else knows of the old forms.

A field that an old model simply lacks needs no step here: its default in `summary` serves.
"""

from typing import Any

from softmargin.model.summary import Summary


def upgrade_description(description: dict[str, Any]) -> dict[str, Any]:
    """The JSON of a model file of any known version. It is not yet checked, so it may be anything."""
    if description.get("version") == 1 and isinstance(encoder := description.get("encoder"), dict):
        features = encoder.get("features")
        upgraded = list(map(_upgrade_feature, features)) if isinstance(features, list) else features
        description = description | {"encoder": encoder | {"features": upgraded}}
    return description | {"summary": _upgrade_summary(description.get("summary"))}


def read_summary(stored: dict[str, Any]) -> Summary:
    """A summary as any release put it in the database."""
    return Summary.model_validate(_upgrade_summary(stored))


def _upgrade_feature(feature: Any) -> Any:
    """Marks it to go on reading cells by the rules that it was trained with."""
    if not isinstance(feature, dict) or not isinstance(feature.get("notation", {}), dict):
        return feature
    if feature.get("type") == "category":
        feature = feature | {"legacy": True}
        if "notation" not in feature:
            return feature
    default = {"thousands": ","} if feature.get("type") == "number" else {}
    return feature | {"notation": feature.get("notation", default) | {"legacy": True}}


def _upgrade_summary(summary: Any) -> Any:
    if not isinstance(summary, dict) or not isinstance(members := summary.get("members"), list):
        return summary
    # In version 1 the least-squares member kept rows too, and also called its learner `svm`.
    # An RBF net could leave a centre on an outlying row.
    holds_rows = any(
        isinstance(member, dict) and member.get("learner") in ("svm", "rbf") for member in members
    )
    return {"holds_training_rows": holds_rows} | summary
