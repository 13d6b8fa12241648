"""Predictions over HTTP, beside a hand-written FastAPI route over LightGBM in ONNX Runtime.

Each server has one core and wrk another. Ours runs with a key and with its metrics on. The rivals take turns,
and each figure is the median of its turns. MLServer needs an environment of its own:
`pip install mlserver mlserver-lightgbm` there, and pass its `mlserver` program.
"""

import argparse
import json
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import astuple
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier
from onnxmltools import convert_lightgbm
from onnxmltools.convert.common.data_types import FloatTensorType
from sklearn.datasets import make_classification

from benchmarks.load import KEY, SERVER_CORE, Load, Outcome, tensor
from benchmarks.markdown import print_table
from tests.support.serving import Server, Service, free_port, running_server, running_service

REAL_TABLES = {"telco_churn": "Churn", "spambase": "spam", "pendigits": "column_17"}
PEER = "FastAPI and ONNX Runtime"
VARIED_ROWS = 4000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "data_folder", type=Path, nargs="?", help="adds the default model on three real tables"
    )
    parser.add_argument("--mlserver", type=Path, help="the mlserver program")
    parser.add_argument("--quick", action="store_true", help="one turn of a second, not five of three")
    options = parser.parse_args()
    with running_service({"SOFTMARGIN_API_KEYS": KEY}, cores=SERVER_CORE) as service:
        compare_equal_models(service, options)
        if options.data_folder:
            compare_default_models(service, options)


def compare_equal_models(service: Service, options: argparse.Namespace) -> None:
    matrix, labels = make_classification(20_000, 20, n_informative=12, flip_y=0.05, random_state=0)
    features = pd.DataFrame(matrix.round(6)).add_prefix("x")
    model = service.train(
        features.assign(y=labels).to_csv(index=False).encode(),
        name="equal",
        target="y",
        algorithm="adaboost_reg",
        params={"rounds": 200, "depth": 5, "c": 0.01},
        folds=2,
    )
    lightgbm = LGBMClassifier(n_estimators=200, num_leaves=31, verbose=-1).fit(features.to_numpy(), labels)
    print(f"{model['hypotheses']} trees of depth 5 against 200 of 31 leaves, on 20 features.\n")

    with ExitStack() as stack:
        peer = stack.enter_context(onnx_peer(lightgbm))
        mlserver = (
            stack.enter_context(mlserver_peer(options.mlserver, lightgbm)) if options.mlserver else None
        )
        for size in (1, 1000):
            arrays = batches(features.to_numpy().tolist(), size)
            named = batches(features.to_dict("records"), size)
            loads = {
                PEER: Load(peer, "/predict", [{"rows": rows} for rows in arrays]),
                "softmargin, arrays": our_load(service, model, arrays),
                "softmargin, named rows": our_load(service, model, named),
                "softmargin, /v2": Load(service, "/v2/models/equal/infer", list(map(tensor, arrays))),
            }
            if mlserver:
                loads["MLServer, LightGBM"] = Load(
                    mlserver, "/v2/models/peer/infer", list(map(tensor, arrays))
                )
            outcomes = take_turns(loads, options.quick)
            print_table(
                [f"{size:,} a request", "Rows/s", "Ratio", "p99, ms", "CPU µs a request"],
                ([name, *figures(outcome, outcomes[PEER], size)] for name, outcome in outcomes.items()),
            )


def compare_default_models(service: Service, options: argparse.Namespace) -> None:
    lines = []
    for name, target in REAL_TABLES.items():
        file = options.data_folder / "real" / f"{name}.csv"
        model = service.train(file, name=name, target=target)
        table = read_real_table(file, has_header=not target.startswith("column_"))
        features = table[[feature["name"] for feature in model["features"]]].sample(frac=1, random_state=0)
        # The peer is spared the encoding of categories: its clients send their codes.
        coded = features.apply(lambda cells: cells if cells.dtype.kind in "if" else cells.factorize()[0])
        labels = table[target].factorize()[0][features.index]
        with onnx_peer(LGBMClassifier(verbose=-1).fit(coded.to_numpy(float), labels)) as peer:
            arrays = batches(coded.to_numpy(float).tolist(), 1)
            loads = {
                PEER: Load(peer, "/predict", [{"rows": rows} for rows in arrays]),
                "softmargin, named rows": our_load(service, model, batches(features.to_dict("records"), 1)),
            }
            outcomes = take_turns(loads, options.quick)
        lines += [
            [f"{name}: {who}", *figures(outcome, outcomes[PEER], 1)] for who, outcome in outcomes.items()
        ]
    print_table(["One row, default models", "Requests/s", "Ratio", "p99, ms", "CPU µs a request"], lines)


def read_real_table(file: Path, has_header: bool) -> pd.DataFrame:
    table = pd.read_csv(file, header=0 if has_header else None, skipinitialspace=True).dropna()
    table = table if has_header else table.rename(columns=lambda position: f"column_{position + 1}")
    return table.reset_index(drop=True)


def batches(rows: list[Any], size: int) -> list[list[Any]]:
    return [rows[start : start + size] for start in range(0, VARIED_ROWS, size)]


def our_load(service: Service, model: dict[str, Any], requests: list[list[Any]]) -> Load:
    return Load(service, "/predict", [{"model": model["model"], "rows": rows} for rows in requests])


def take_turns(loads: dict[str, Load], quick: bool) -> dict[str, Outcome]:
    turns: dict[str, list[tuple[float, ...]]] = {name: [] for name in loads}
    for seconds in (0.5, 1) if quick else (0.5, 3, 3, 3, 3, 3):
        for name, rival in loads.items():
            with rival.running() as outcome:
                time.sleep(seconds)
            turns[name].append(astuple(outcome))
    return {name: Outcome(*np.median(measured[1:], axis=0)) for name, measured in turns.items()}  # 0 warms up


def figures(outcome: Outcome, peer: Outcome, rows: int) -> list[str]:
    return [
        f"{outcome.per_second * rows:,.0f}",
        f"{outcome.per_second / peer.per_second:.2f}",
        f"{outcome.p99_ms:.1f}",
        f"{outcome.cpu_microseconds:,.0f}",
    ]


@contextmanager
def onnx_peer(lightgbm: LGBMClassifier) -> Iterator[Server]:
    inputs = [("rows", FloatTensorType([None, lightgbm.n_features_in_]))]
    with tempfile.NamedTemporaryFile(suffix=".onnx") as file:
        Path(file.name).write_bytes(
            convert_lightgbm(lightgbm, initial_types=inputs, zipmap=False).SerializeToString()
        )
        port = free_port()
        command = [sys.executable, "-m", "benchmarks.onnx_peer", file.name, str(port)]
        with running_server(command, port, "/openapi.json", os.environ, SERVER_CORE) as server:
            yield server


@contextmanager
def mlserver_peer(program: Path, lightgbm: LGBMClassifier) -> Iterator[Server]:
    port = free_port()
    ports = {"http_port": port, "grpc_port": free_port(), "metrics_port": free_port()}
    model = {
        "name": "peer",
        "implementation": "mlserver_lightgbm.LightGBMModel",
        "parameters": {"uri": "peer.bst"},
    }
    with tempfile.TemporaryDirectory() as folder:
        lightgbm.booster_.save_model(Path(folder, "peer.bst"))
        settings = {
            "host": "127.0.0.1",
            "debug": False,
            "parallel_workers": 0,
            "metrics_dir": folder,
            **ports,
        }
        Path(folder, "settings.json").write_text(json.dumps(settings))
        Path(folder, "model-settings.json").write_text(json.dumps(model))
        command, env = [str(program), "start", folder], os.environ | {"OMP_NUM_THREADS": "1"}
        with running_server(command, port, "/v2/models/peer/ready", env, SERVER_CORE) as server:
            yield server


if __name__ == "__main__":
    main()
