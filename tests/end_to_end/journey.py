"""What a user does first. It must go the same way however the service is deployed."""

from tests.support.service import Api
from tests.support.training import answer, noisy_csv, predict


def train_and_predict(api: Api) -> dict:
    fields = {"name": "first", "target": "y", "algorithm": "adaboost_reg"}
    job = answer(api.client.post("/train?wait=150", data=fields, files={"file": noisy_csv(1000)}))
    assert (job["state"], job["model"]) == ("succeeded", "first@1")
    assert answer(api.client.get("/models/first"))["metrics"]["validation"]["error"] < 0.25
    assert answer(api.client.get("/models/first/margins"))["rows"] == 1000
    prediction = answer(predict(api.client, "first"))
    assert set(prediction["labels"]) == {"yes", "no"}
    return prediction


def train_predict_and_restart(api: Api) -> None:
    before = train_and_predict(api)
    api.stop()
    assert api.process.returncode == 0
    api.start()
    assert answer(predict(api.client, "first")) == before
