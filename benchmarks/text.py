"""Tables with text through HTTP, beside a TF-IDF logistic regression in the same run."""

import argparse
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import joblib
import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline
from threadpoolctl import threadpool_limits

from benchmarks import labelled
from benchmarks.load import KEY, SERVER_CORE, Load
from benchmarks.markdown import print_table
from benchmarks.serving import batches, figures, our_load, take_turns
from benchmarks.text_peer import filled, fit_tfidf
from tests.support.serving import Server, Service, free_port, running_server, running_service

TEXT = ["airline_tweets", "banking77", "employee_salary_band", "product_titles"]
NOISY = ["ag_news_crowd", "hausa_news", "trec_rules", "youtube_rules"]
SERVED = ["airline_tweets", "banking77"]
WITHOUT_TEXT = ["telco_churn", "spambase", "german_credit", "credit_approval", "phoneme", "vehicle"]


class Result(NamedTuple):
    error: float  # in %
    cpu_seconds: float


def main() -> None:
    parts = {"accuracy": accuracy, "random_words": random_words, "serving": serving, "scale": scale}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_folder", type=Path)
    parser.add_argument("--only", choices=parts, nargs="+", default=list(parts))
    parser.add_argument("--quick", action="store_true", help="fewer rows, and one turn of serving")
    options = parser.parse_args()
    with threadpool_limits(1):
        for part in options.only:
            parts[part](options.data_folder, options.quick)


def accuracy(folder: Path, quick: bool) -> None:
    groups = {
        "Text": [(f"text/{name}", "label") for name in TEXT],
        "Wrong labels": [(f"noisy/{name}", "label") for name in NOISY],
        "The same, all labels right": [(f"noisy/{name}", "truth") for name in NOISY],
    }
    with warm_service(SERVER_CORE) as service:
        for title, tables in groups.items():
            lines = {}
            for name, target in tables:
                train, test = read_split(folder, name, target, quick)
                lines[Path(name).name] = [*ours(service, train, test), *peer(train, test)]
            lines["Mean"] = np.mean(list(lines.values()), axis=0).tolist()
            print_table(
                [title, "Error %", "CPU s", "TF-IDF: error %", "CPU s"],
                ([name, *(f"{figure:.1f}" for figure in line)] for name, line in lines.items()),
            )


def random_words(folder: Path, quick: bool) -> None:
    lines = {}
    with warm_service(SERVER_CORE) as service:
        for name in WITHOUT_TEXT:
            split = labelled.split(*labelled.load(folder, name), seed=0, noise=0, size=500 if quick else 2000)
            plain = split.train.assign(label=split.given), split.test.assign(label=split.truth)
            words = generated_texts(sum(map(len, plain)), words=12)["text"].tolist()
            wordy = (
                plain[0].assign(notes=words[: len(plain[0])]),
                plain[1].assign(notes=words[len(plain[0]) :]),
            )
            lines[name] = [*ours(service, *plain), *ours(service, *wordy)]
    lines["Mean"] = np.mean(list(lines.values()), axis=0).tolist()
    print_table(
        ["", "Error %", "CPU s", "With random words: error %", "CPU s"],
        ([name, *(f"{figure:.2f}" for figure in line)] for name, line in lines.items()),
    )


def serving(folder: Path, quick: bool) -> None:
    lines = []
    with running_service({"SOFTMARGIN_API_KEYS": KEY}, cores=SERVER_CORE) as service:
        for name in SERVED:
            train, test = read_split(folder, f"text/{name}", "label", quick)
            model = fit(service, train)
            exported = service.call("GET", f"/models/{model['model']}/export").content
            print(f"The model of {name} takes {len(exported) / 1e6:.1f} MB.\n")
            rows = filled(pd.concat([test, train]).drop(columns="label")).to_dict("records")
            with peer_server(fit_peer(train)) as server:
                for size in (1, 100):
                    requests = batches(rows, size)
                    theirs = Load(server, "/predict", [{"rows": rows} for rows in requests], connections=4)
                    outcomes = take_turns(
                        {"TF-IDF": theirs, "softmargin": our_load(service, model, requests)}, quick
                    )
                    lines += [
                        [f"{name}, {size:,} a request: {who}", *figures(outcome, outcomes["TF-IDF"], size)]
                        for who, outcome in outcomes.items()
                    ]
    print_table(["", "Rows/s", "Ratio", "p99, ms", "CPU µs a request"], lines)


def scale(folder: Path, quick: bool) -> None:
    lines = []
    for rows in (2000, 20_000) if quick else (20_000, 200_000):
        table = generated_texts(rows + 2000, words=50)
        with warm_service(None) as service:
            began = time.perf_counter()
            result = ours(service, table[:rows], table[rows:])
            measured = (
                time.perf_counter() - began,
                result.cpu_seconds,
                service.peak_megabytes(),
                result.error,
            )
        lines.append([f"{rows:,}", *(f"{figure:,.1f}" for figure in measured)])
    print_table(["Texts of 50 words", "Seconds", "CPU s", "Peak MB, all processes", "Error %"], lines)


def read_split(folder: Path, name: str, target: str, quick: bool) -> tuple[pd.DataFrame, pd.DataFrame]:
    table = pd.read_csv(folder / f"{name}.csv.gz")
    is_test = table.pop("split") == "test"
    table = table.assign(label=table[target]).drop(columns="truth", errors="ignore")
    return table[~is_test][: 1500 if quick else None], table[is_test]


def generated_texts(rows: int, words: int, classes: int = 10) -> pd.DataFrame:
    """Words by Zipf's law from 50,000. One in ten is drawn from an order of them that is its class's own."""
    random = np.random.default_rng(0)
    letters = np.array(list("abcdefghijklmnopqrstuvwxyz"))
    vocabulary = np.array(
        ["".join(random.choice(letters, size)) for size in random.integers(3, 10, 50_000)], object
    )
    labels = random.integers(classes, size=rows)
    ranks = (len(vocabulary) ** random.random((rows, words))).astype(int)
    ranks += (random.random((rows, words)) < 0.1) * (1 + labels[:, None]) * 100
    return pd.DataFrame({"text": list(map(" ".join, vocabulary[ranks % len(vocabulary)])), "label": labels})


def fit(service: Service, train: pd.DataFrame) -> dict[str, Any]:
    table = train.to_csv(index=False).encode()
    return service.train(table, name="text", target="label", split="random", force=True)


def ours(service: Service, train: pd.DataFrame, test: pd.DataFrame) -> Result:
    began = service.cpu_seconds()
    model = fit(service, train)
    seconds = service.cpu_seconds() - began
    answer = service.predict(model["model"], test.drop(columns="label").to_csv(index=False).encode())
    return Result(100 * np.mean(answer["labels"] != test["label"]), seconds)


def fit_peer(train: pd.DataFrame) -> Pipeline:
    return fit_tfidf(filled(train.drop(columns="label")), train["label"].to_numpy())


def peer(train: pd.DataFrame, test: pd.DataFrame) -> Result:
    began = time.process_time()
    pipeline = fit_peer(train)
    seconds = time.process_time() - began
    return Result(
        100 * np.mean(pipeline.predict(filled(test.drop(columns="label"))) != test["label"]), seconds
    )


@contextmanager
def warm_service(cores: set[int] | None) -> Iterator[Service]:
    """After one small job, so that starting its processes is not counted as training."""
    with running_service(cores=cores) as service:
        table = generated_texts(200, words=12)
        ours(service, table, table)
        yield service


@contextmanager
def peer_server(pipeline: Pipeline) -> Iterator[Server]:
    with tempfile.NamedTemporaryFile(suffix=".joblib") as file:
        joblib.dump(pipeline, file.name)
        port = free_port()
        command = [sys.executable, "-m", "benchmarks.text_peer_server", file.name, str(port)]
        with running_server(command, port, "/openapi.json", os.environ, SERVER_CORE) as server:
            yield server


if __name__ == "__main__":
    main()
