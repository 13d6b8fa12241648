"""Stands in for a person who reviews churn.csv: fills in a queue's `reviewed_label` from churn_truth.csv.

python examples/fill_in.py < queue.csv > answers.csv
"""

import csv
import sys
from pathlib import Path

with Path(__file__).with_name("churn_truth.csv").open(newline="") as file:
    truth = {row["customer_id"]: row["churned"] for row in csv.DictReader(file)}

queue = csv.DictReader(sys.stdin)
answers = csv.DictWriter(sys.stdout, queue.fieldnames or [], lineterminator="\n")
answers.writeheader()
answers.writerows(row | {"reviewed_label": truth[row["customer_id"]]} for row in queue)
