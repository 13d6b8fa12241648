"""`auto`, through HTTP with default settings, against its peers on tables with flipped training labels."""

import argparse
import sys
import warnings
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import average_precision_score, f1_score, roc_auc_score
from threadpoolctl import threadpool_limits

from benchmarks.labelled import Split, load, split
from benchmarks.markdown import print_table
from benchmarks.noise_peers import CATBOOST, FOREST, LIGHTGBM, PEERS, SVM, TUNED_LIGHTGBM, Answer, ask_peer
from tests.support.serving import Service, running_service

OURS = "softmargin"
STRONGEST = [FOREST, CATBOOST, SVM, TUNED_LIGHTGBM]
EIGHT = [
    *("spambase", "phoneme", "telco_churn", "adult"),
    *("bank_marketing", "credit_approval", "vehicle", "pendigits"),
]
# With their training rows.
OTHERS = {
    **{"penguins": 206, "heart_disease": 181, "german_credit": 600, "digits": 1000, "letter": 5000},
    **{"paper/waveform": 400, "paper/ringnorm": 300, "paper/diabetis": 460, "paper/image": 1300},
    **{"paper/splice": 1900, "paper/banana": 1000, "paper/twonorm": 200},
    **{"paper/thyroid": 129, "paper/breast_cancer": 166, "paper/flare_solar": 600, "wine": 106},
}


@dataclass(frozen=True)
class Contest:
    service: Service
    folder: Path
    seeds: range
    with_peers: bool

    def run(self, splits: Iterable[tuple[str, str, Split]], peers: Sequence[str]) -> pd.DataFrame:
        """A row of figures for each case, table and method, averaged over the seeds."""
        rows = []
        for case, name, one in splits:
            print(f"{case}: {name}", file=sys.stderr)
            answers = {peer: ask_peer(peer, one) for peer in peers if self.with_peers} | {OURS: self.ask(one)}
            rows += [
                {"case": case, "table": name, "method": method, **_figures(answer, one)}
                for method, answer in answers.items()
            ]
        return pd.DataFrame(rows).groupby(["case", "table", "method"], sort=False).mean()

    def splits(self, case: str, name: str, noise: float, seeds: int = 3, **options):
        table = load(self.folder, name)
        return [(case, name, split(*table, seed, noise, **options)) for seed in self.seeds[:seeds]]

    def ask(self, one: Split, **fields) -> Answer:
        labellers = {} if one.labellers is None else {"labeller": one.labellers}
        service, csv = (
            self.service,
            one.train.assign(label=one.given, **labellers).to_csv(index=False).encode(),
        )
        began = service.cpu_seconds()
        model = service.train(csv, name="noise", target="label", **fields)["model"]
        seconds = service.cpu_seconds() - began
        reply = service.predict(model, one.test.to_csv(index=False).encode())
        found = service.call("GET", f"/models/{model}/suspects", params={"limit": len(one.given)}).json()
        suspicion = -np.argsort([suspect["row"] for suspect in found["suspects"]])
        return Answer(
            np.array(reply["labels"]),
            np.array(reply["probabilities"]),
            suspicion,
            seconds,
            found["estimated_noise"],
            found["noise_range"],
            found["labellers"][0]["name"] if labellers else None,
        )


def _figures(answer: Answer, one: Split) -> dict[str, float]:
    figures = {"error": 100 * np.mean(answer.labels != one.truth), "cpu": answer.cpu_seconds}
    if answer.suspicion is not None and one.flipped.any():
        figures["ap"] = average_precision_score(one.flipped, answer.suspicion)
    if answer.probabilities is not None:
        figures["calibration"] = 100 * _calibration_error(answer.probabilities, one.truth)
    if answer.probabilities is not None and one.classes == 2:
        figures["auc"] = roc_auc_score(one.truth, answer.probabilities[:, 1])
        figures["f1"] = f1_score(one.truth, answer.labels)
    if answer.estimated_noise is not None:
        figures |= {"estimated": answer.estimated_noise, "flipped": one.flipped.mean()}
        figures["off"] = 100 * abs(answer.estimated_noise - one.flipped.mean())
    if answer.noise_range is not None:
        low, high = answer.noise_range
        figures |= {"holds": 100.0 * (low <= one.flipped.mean() <= high), "width": 100 * (high - low)}
    if answer.worst_labeller is not None:
        shares = pd.Series(one.flipped).groupby(one.labellers).mean()
        figures["named"] = 100.0 * (answer.worst_labeller == shares.idxmax())
    return figures


def _calibration_error(probabilities: np.ndarray, labels: np.ndarray) -> float:
    """The mean gap between confidence and accuracy, in ten bins of confidence."""
    confidence, right = probabilities.max(axis=1), probabilities.argmax(axis=1) == labels
    return np.abs(np.bincount((confidence * 10).astype(int).clip(max=9), confidence - right)).sum() / len(
        labels
    )


def show(title: str, frame: pd.DataFrame, digits: int = 2) -> None:
    print(f"{title}\n")
    rows = [[name, *("" if pd.isna(x) else f"{x:.{digits}f}" for x in row)] for name, row in frame.iterrows()]
    print_table(["", *frame.columns], rows)


def means(results: pd.DataFrame, figure: str) -> pd.DataFrame:
    means = results[figure].groupby(["method", "case"], sort=False).mean()
    return means.unstack(sort=False).dropna(how="all").dropna(axis=1, how="all")


def eight(contest: Contest) -> None:
    cases = {"clean": 0.0, "20% wrong": 0.2}
    splits = (one for case in cases for name in EIGHT for one in contest.splits(case, name, cases[case]))
    results = contest.run(splits, list(PEERS))
    show("Test error, %", means(results, "error"))
    show("Average precision of the suspects", means(results, "ap"), 3)
    show("CPU seconds a fit", means(results, "cpu"))
    show("Calibration error, %", means(results, "calibration"))
    for case in cases:
        show(f"Test error by table, {case}", results.loc[case]["error"].unstack(sort=False))
    ours = results.loc["20% wrong"].xs(OURS, level="method")
    show("Estimated and flipped shares", ours[["estimated", "flipped"]], 3)


def levels(contest: Contest) -> None:
    cases = {"10% wrong": (0.1, False), "30% wrong": (0.3, False), "30% of one class": (0.3, True)}
    splits = (
        one
        for case, (noise, one_class) in cases.items()
        for name in EIGHT
        for one in contest.splits(case, name, noise, seeds=1, one_class=one_class)
    )
    results = contest.run(splits, STRONGEST)
    show("Test error, %", means(results, "error"))
    show("Average precision of the suspects", means(results, "ap"), 3)


def others(contest: Contest) -> None:
    splits = (
        one
        for name, size in OTHERS.items()
        for one in contest.splits("20% wrong", name, 0.2, seeds=3 if size <= 600 else 1, size=size)
    )
    errors = contest.run(splits, STRONGEST).loc["20% wrong"]["error"].unstack(sort=False)
    errors.loc["mean"] = errors.mean()
    show("Test error with 20% wrong, %", errors)


def whole(contest: Contest) -> None:
    cases = {"clean": 0.0, "20% wrong": 0.2}
    adult = (
        one for case in cases for one in contest.splits(case, "adult", cases[case], seeds=1, size=24_000)
    )
    show(
        "adult, 24,000 rows to train and 8,561 to test",
        means(contest.run(adult, [CATBOOST, TUNED_LIGHTGBM]), "error"),
    )
    rare = contest.run(contest.splits("clean", "mammography", 0.0, size=6700), [LIGHTGBM, TUNED_LIGHTGBM])
    show("mammography, the rare class", rare.loc["clean"].loc["mammography"][["auc", "f1"]], 3)


def boosters(contest: Contest) -> None:
    errors = {
        algorithm: [
            _figures(contest.ask(one, algorithm=algorithm), one)["error"]
            for _, _, one in contest.splits("20% wrong", "spambase", 0.2)
        ]
        for algorithm in ("adaboost", "adaboost_reg")
    }
    show(
        "Test error on spambase with 20% wrong, the same trees, %",
        pd.DataFrame(errors).mean().to_frame("error"),
    )


def main() -> None:
    parts = {part.__name__: part for part in (eight, levels, others, whole, boosters)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds real/ and paper/")
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--no-peers", action="store_true")
    parser.add_argument("--quick", action="store_true", help="one seed")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    with threadpool_limits(1), running_service({"SOFTMARGIN_THREADS": "1"}) as service:
        contest = Contest(service, arguments.data, range(1 if arguments.quick else 3), not arguments.no_peers)
        for part in arguments.parts:
            parts[part](contest)


if __name__ == "__main__":
    main()
