"""The server to beat: a hand-written FastAPI route over LightGBM in ONNX Runtime.

    python -m benchmarks.onnx_peer MODEL.onnx PORT

It has no keys, metrics or log, and runs with the same uvicorn settings that help us.
"""

import sys

import numpy as np
import onnxruntime
import uvicorn
from fastapi import FastAPI
from pydantic import BaseModel


class Rows(BaseModel):
    rows: list[list[float]]


class Answer(BaseModel):
    labels: list[int]
    probabilities: list[list[float]]


def create_app(model_file: str) -> FastAPI:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 3
    session = onnxruntime.InferenceSession(model_file, options)
    app = FastAPI()

    @app.post("/predict")
    async def predict(request: Rows) -> Answer:
        labels, probabilities = session.run(None, {"rows": np.array(request.rows, np.float32)})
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
