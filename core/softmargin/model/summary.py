"""What a model says about itself. These shapes are kept in the model file and sent to clients."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, WithJsonSchema

from softmargin.arrays import Label
from softmargin.tables.redaction import without_cells

Params = dict[str, bool | int | float | str | None]
Share = Annotated[float, Field(ge=0, le=1)]
# Described as a plain array of two, since not every OpenAPI tool can read `prefixItems`.
_TWO_NUMBERS = {"type": "array", "items": {"type": "number"}, "minItems": 2, "maxItems": 2}
Range = Annotated[tuple[float, float], WithJsonSchema(_TWO_NUMBERS)]
Verdict = Literal["better", "worse", "unclear"]
Ending = Literal["rounds", "perfect_hypothesis", "no_useful_hypothesis", "time_limit"]


class Shape(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)


class ClassMetrics(Shape):
    label: Label
    rows: int
    precision: float
    recall: float
    f1: float


class Metrics(Shape):
    """Shares count rows by their weights; `rows` and the confusion matrix count them once."""

    rows: int
    error: float
    error_range: Range | None = Field(
        default=None, description="Holds the error on new rows at 95%. It counts entities or periods, if any."
    )
    baseline_error: float | None = Field(
        default=None, description="The error of always answering with the most common class."
    )
    log_loss: float | None
    auc: float | None = Field(description="With more than two classes, the mean of each against the rest.")
    confusion_matrix: list[list[int]] = Field(
        description="A row for each given label, a column for each predicted."
    )
    by_class: list[ClassMetrics]


class MetricsByRows(Shape):
    training: Metrics
    validation: Metrics | None


class Split(Shape):
    by: Literal["random", "group", "time"]
    column: str | None = None


class FeatureSummary(Shape):
    name: str
    type: str
    categories: list[str] | None = Field(
        default=None,
        description="A category's values of ten rows or more, the most frequent first, up to 1,000.",
    )


class IgnoredColumn(Shape):
    name: str
    reason: str


class Importance(Shape):
    name: str
    importance: Share


class Candidate(Shape):
    algorithm: str
    learner: str
    params: Params

    def with_params(self, **changes: float) -> Self:
        return self.model_copy(update={"params": self.params | changes})


class MemberSummary(Candidate):
    share: Share
    hypotheses: int
    stopped: Ending


class ReviewCounts(Shape):
    reviewed: int = Field(description="Rows that were confirmed, corrected or dropped.")
    corrected: int
    dropped: int


class VersionComparison(Shape):
    """A retrained version beside the one before it: the errors of both, out of fold, on the same labels."""

    model: str | None = Field(description="The earlier version, in the service that retrained it.")
    on: Literal["reviewed_rows", "mended_table"] = Field(
        description="The reviewed rows, weighted to stand for the table; with too few spot checks, every row."
    )
    rows: int
    error: float
    earlier_error: float
    difference: float = Field(description="This error less the earlier one.")
    range: Range = Field(description="Where the difference lies, at 95%.")
    verdict: Verdict


class Summary(Candidate):
    """For a blend, `learner` and `params` are those of the member with the largest share."""

    target: str
    id_column: str | None
    classes: list[Label] = Field(min_length=2)
    features: list[FeatureSummary]
    ignored: list[IgnoredColumn]
    hypotheses: int
    stopped: Ending
    members: list[MemberSummary]
    metrics: MetricsByRows
    importance: list[Importance]
    estimated_noise: Share | None = Field(description="The share of the table's labels that are wrong.")
    noise_range: tuple[Share, Share] | None = Field(
        default=None, description="Where that share lies, at 95%."
    )
    labeller: str | None = Field(default=None, description="The column that said who gave each label.")
    reviews: ReviewCounts | None = Field(default=None, description="Those that it was retrained with.")
    comparison: VersionComparison | None = None
    holds_training_rows: bool = Field(description="Whether rows of the table can be read from the export.")
    rows: int
    folds: int
    split: Split | None = Field(default=None, description="What validation held out.")
    threshold: dict[str, Share] | None = Field(default=None, description="The default for predictions.")
    class_weights: list[PositiveFloat] | None = Field(
        default=None,
        description="In the order of `classes`. They multiply the probabilities to choose a label.",
    )
    seed: int
    fit_seconds: float
    warnings: list[str]

    def redacted(self, warnings: list[str]) -> list[str]:
        """The warnings as a model may carry them, which any key can read."""
        columns = [*(item.name for item in self.features), *(item.name for item in self.ignored)]
        return without_cells(warnings, [self.target, *columns, *self.classes])


class Round(Shape):
    """With several classes or members, the error and weight are means over that round's hypotheses."""

    round: int
    weighted_error: float
    hypothesis_weight: float
    training_error: float
    min_margin: float


class TriedCandidate(Candidate):
    error: float
    log_loss: float
    share: Share


class History(Shape):
    rounds: list[Round]
    candidates: list[TriedCandidate]
    stopped: Ending
