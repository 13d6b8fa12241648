"""The JSON shapes of replies, and how the store's records become them."""

from datetime import datetime
from typing import Annotated, Any, Generic, Literal, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field

from softmargin.arrays import Label
from softmargin.model.summary import Range, Summary
from softmargin.model.upgrade import read_summary
from softmargin.training.advice import is_near_chance
from store.jobs import State
from store.models import ModelName, Version

Item = TypeVar("Item")
Reference = Annotated[str, Field(description="NAME@VERSION", examples=["churn@3"])]


class Record(BaseModel):
    model_config = ConfigDict(from_attributes=True)


class Page(BaseModel, Generic[Item]):
    items: list[Item]
    total: int = Field(description="Of all pages together.")
    limit: int
    offset: int


class Column(BaseModel):
    name: str
    type: Literal["number", "category", "date", "text"]
    missing: int = Field(description="How many rows have no value.")


class Dataset(Record):
    id: str
    name: str | None = Field(description="The one that was given, or else the file's, if it came in a form.")
    rows: int
    columns: list[Column]
    warnings: list[str]
    models: list[Reference] = Field([], description="The versions that were trained on it.")
    created_at: datetime


class Job(Record):
    id: str
    state: State
    progress: float = Field(ge=0, le=1)
    stage: str
    model: Reference | None
    model_deleted: bool = Field(False, description="Whether that version has since been deleted.")
    dataset: str | None = Field(description="Null once the dataset is deleted.")
    error: str | None
    warnings: list[str]
    name: str
    request: dict[str, Any] = Field(description="The training fields that were given.")
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None


class Identity(BaseModel):
    model: Reference
    name: str
    version: int
    aliases: list[str] = Field(description="Those that point at this version.")
    job: str | None = Field(description="Null for an import, and once the job is deleted.")
    dataset: str | None = Field(description="Null for an import, and once the dataset is deleted.")
    near_chance: bool = Field(
        description="It hardly beats the commonest class, so it cannot tell how many labels are wrong."
    )
    created_at: datetime

    @classmethod
    def of(cls, version: Version, aliases: dict[str, int]) -> Self:
        own = sorted(alias for alias, number in aliases.items() if number == version.version)
        identity = vars(version) | {"model": f"{version.name}@{version.version}", "aliases": own}
        summary = read_summary(version.summary)
        identity["near_chance"] = is_near_chance(summary)
        return cls.model_validate(dict(summary) | identity, from_attributes=True)


class Model(Summary, Identity):
    """For a blend, `learner` and `params` are those of the member with the largest share."""

    request: dict[str, Any] | None = Field(
        description="The training fields that were given, unless imported."
    )


class Error(BaseModel):
    error: float


class Errors(BaseModel):
    training: Error
    validation: Error | None


class ModelVersion(Identity):
    """A version in brief."""

    algorithm: str
    learner: str
    target: str
    rows: int
    hypotheses: int
    metrics: Errors
    estimated_noise: float | None
    noise_range: Range | None = None


class NamedModel(BaseModel):
    name: str
    versions: int = Field(description="How many there are.")
    aliases: dict[str, int]
    latest: ModelVersion
    served: ModelVersion = Field(description="What the bare name means: `production`, or else the newest.")

    @classmethod
    def of(cls, found: ModelName) -> Self:
        latest, served = (ModelVersion.of(version, found.aliases) for version in (found.latest, found.served))
        return cls.model_validate(vars(found) | {"latest": latest, "served": served})


class Word(BaseModel):
    word: str
    weight: float = Field(description="Above zero it speaks for the label, and below against it.")


class Explanation(BaseModel):
    label: Label
    baseline: float = Field(description="The label's vote before any of the row's values is known.")
    contributions: dict[str, float] = Field(description="With `baseline`, they add up to the label's vote.")
    words: dict[str, list[Word]] = Field(description="For each text feature, the words that weighed most.")


class Prediction(BaseModel):
    model: Reference
    classes: list[Label]
    labels: list[Label] = Field(description="The most probable class of each row.")
    probabilities: list[list[float]] | None = Field(description="Null for a model trained with `folds: 0`.")
    warnings: list[str]
    line: list[int] = Field([], description="If lines of the file were skipped: each row's line, from 1.")
    ids: list[Any] | None = Field([], description="If asked for. Null if the rows have no id column.")
    passed_through: dict[str, list[Any]] = Field({}, description="If asked for: each column's cells.")
    scores: list[list[float]] = Field(
        [], description="If asked for: the votes in [-1, 1], one for each class."
    )
    explanations: list[Explanation] = Field([], description="If asked for: one for each row.")


class Suspect(BaseModel):
    row: int
    line: int | None = Field(None, description="In a text file or a sheet as it was sent, from 1.")
    id: Label | None = Field(None, description="Where the table has an id column and is still stored.")
    label: Label
    suggested: Label = Field(description="The most probable true class, which may be the label itself.")
    score: float = Field(description="How probable it is that the label is wrong.")
    margin: float
    influence: float
    values: dict[str, Label | None] = Field({}, description="If asked for: the row as it was uploaded.")


class Confusion(BaseModel):
    label: Label
    suggested: Label
    rows: int


class Labeller(BaseModel):
    name: Label | None = Field(description="Null for rows that name nobody, and once the table is deleted.")
    rows: int
    estimated_noise: float


class Suspects(BaseModel):
    model: Reference
    estimated_noise: float | None = Field(description="The share of the table's labels that are wrong.")
    noise_range: Range | None = Field(description="Where that share lies, at 95%.")
    confusions: list[Confusion] | None = Field(description="The commonest mistakes first.")
    labellers: list[Labeller] | None = Field(description="The most often wrong first.")
    id_column: str | None
    total: int = Field(description="How many rows have a rank: all that pass the filters.")
    suspects: list[Suspect]


class Problem(BaseModel):
    """RFC 9457."""

    type: str
    title: str
    status: int
    detail: str = Field(description="The cause, and what to do.")
    request_id: str
    job: Job | None = Field(None, description="When a job that the request waited for gave no model.")
