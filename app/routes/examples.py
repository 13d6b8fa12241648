"""The example requests of the OpenAPI page. Run in this order, they work as they are."""

from typing import Any

_CUSTOMERS = [
    {"tenure": tenure, "plan": plan, "churn": churn}
    for tenure, plan, churn in [
        (1, "basic", "Yes"),
        (2, "basic", "Yes"),
        (3, "plus", "Yes"),
        (4, "basic", "Yes"),
        (4, "plus", "No"),
        (6, "basic", "Yes"),
        (9, "basic", "Yes"),
        (18, "plus", "No"),
        (24, "basic", "No"),
        (30, "plus", "No"),
        (36, "basic", "No"),
        (48, "plus", "No"),
    ]
]

DATASET: dict[str, Any] = {"rows": _CUSTOMERS}
TRAINING = {"name": "example", "target": "churn", "rows": _CUSTOMERS}
PREDICTION = {"model": "example", "rows": [{"tenure": 3, "plan": "basic"}]}
REVIEWS = {"reviews": [{"row": 4, "label": "Yes"}, {"row": 6, "label": "Yes"}, {"row": 7, "drop": True}]}
RETRAINING = {"seed": 1}
ALIAS = {"version": 1}
INFERENCE = {
    "inputs": [
        {"name": "tenure", "datatype": "FP32", "shape": [1], "data": [3]},
        {"name": "plan", "datatype": "BYTES", "shape": [1], "data": ["basic"]},
    ]
}
