import itertools
from concurrent.futures import ThreadPoolExecutor

from tests.support.programs import wait_for
from tests.support.records import at_once
from tests.support.service import Api
from tests.support.training import QUICK, answer, predict, scores, train, upload


def test_twenty_trainings_under_one_name_get_versions_one_to_twenty(cluster, client):
    dataset = upload(client, 200)
    jobs = at_once(lambda: train(client, "rush", dataset, QUICK), times=20)
    assert {job["model"] for job in jobs} == {f"rush@{version}" for version in range(1, 21)}


def test_an_alias_moves_under_load_on_another_replica(cluster, client, tmp_path):
    dataset = upload(client, 200)
    models = [train(client, "live", dataset, QUICK | {"seed": seed})["model"] for seed in (1, 2)]
    expected = {model: scores(client, model) for model in models}
    assert expected["live@1"] != expected["live@2"]
    answer(client.put("/models/live/aliases/production", json={"version": 1}))
    seen, stop = [], []

    def load(replica):
        while not stop:
            reply = answer(predict(replica.client, "live@production"))
            assert reply["scores"] == expected[reply["model"]]
            seen.append(reply["model"])

    with Api(tmp_path, cluster.env) as replica, ThreadPoolExecutor(3) as threads:
        loads = [threads.submit(load, replica) for _ in range(3)]
        try:
            for version in itertools.islice(itertools.cycle([2, 1]), 6):
                answer(client.put("/models/live/aliases/production", json={"version": version}))
                wait_for(lambda version=version: seen[-1:] == [f"live@{version}"])
        finally:
            stop.append(True)
            for finished in loads:
                finished.result()
