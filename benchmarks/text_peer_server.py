"""A hand-written FastAPI route over the TF-IDF peer's pipeline.

    python -m benchmarks.text_peer_server PIPELINE.joblib PORT

It has no keys, metrics or log, and runs with the same uvicorn settings that help us.
"""

import sys
from typing import Any

import joblib
import pandas as pd
import uvicorn
from fastapi import FastAPI
from pydantic import BaseModel


class Rows(BaseModel):
    rows: list[dict[str, Any]]


class Answer(BaseModel):
    labels: list[str]
    probabilities: list[list[float]]


def create_app(pipeline_file: str) -> FastAPI:
    pipeline = joblib.load(pipeline_file)
    app = FastAPI()

    @app.post("/predict")
    async def predict(request: Rows) -> Answer:
        probabilities = pipeline.predict_proba(pd.DataFrame(request.rows))
        labels = pipeline.classes_[probabilities.argmax(axis=1)]
        return Answer(labels=labels.tolist(), probabilities=probabilities.tolist())

    return app


if __name__ == "__main__":
    uvicorn.run(
        create_app(sys.argv[1]),
        port=int(sys.argv[2]),
        access_log=False,
        proxy_headers=False,
        server_header=False,
    )
