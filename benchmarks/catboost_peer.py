"""A hand-written FastAPI route over CatBoost: python -m benchmarks.catboost_peer MODEL.cbm PORT"""

import sys

import uvicorn
from catboost import CatBoostClassifier
from fastapi import FastAPI
from pydantic import BaseModel


class Rows(BaseModel):
    rows: list[list[float | str]]


def create_app(model_file: str) -> FastAPI:
    model, app = CatBoostClassifier().load_model(model_file), FastAPI()

    @app.post("/predict")
    async def predict(request: Rows) -> list[list[float]]:
        return model.predict_proba(request.rows, thread_count=1).tolist()

    return app


if __name__ == "__main__":
    uvicorn.run(create_app(sys.argv[1]), port=int(sys.argv[2]), access_log=False, server_header=False)
