import subprocess
import sys

# In a new process, since this one has compiled whatever the other tests needed.
SCRIPT = """
import gc, numpy as np
from numba.core.dispatcher import Dispatcher
from softmargin.warm_up import warm_scoring, warm_training

def signatures():
    kernels = [found for found in gc.get_objects() if isinstance(found, Dispatcher)]
    return {(kernel.py_func.__qualname__, types) for kernel in kernels for types in kernel.signatures}

warm_scoring()
for_scoring = signatures()
warm_training()
for_training = signatures()

from softmargin.encoded import Encoded
from softmargin.model.file import dump_model, load_model
from tests.support.fitting import noisy_rings, train
files = []
for classes in (2, 3):
    columns = noisy_rings(150, classes)[0] | {"kind": np.arange(150) % 4}
    files.append(dump_model(train(columns, categorical=["kind"], folds=2).model))
    for algorithm, learner in (("adaboost_reg", "tree"), ("lp_reg", "rbf"), ("qp_reg", "svm")):
        trained = train(columns, algorithm=algorithm, learner=learner, params={"rounds": 3}, folds=2)
        files.append(dump_model(trained.model))
assert signatures() == for_training, signatures() - for_training

Dispatcher.compile = None
for model in map(load_model, files):
    for rows in (0, 1, 300):
        matrix = Encoded(np.zeros((rows, 4), np.float32))
        model.predict(matrix), model.margins(matrix, np.zeros(rows, np.int32), 1)
assert {name for name, _ in for_scoring} >= {"_walk", "_sweep", "_score", "_apply", "fill_margins"}
"""


def test_nothing_is_left_to_compile_after_warming_up():
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
