"""The client, put together from its groups of routes."""

from softmargin.client.datasets import DatasetRoutes
from softmargin.client.drift import DriftRoutes
from softmargin.client.evaluation import EvaluationRoutes
from softmargin.client.health import HealthRoutes
from softmargin.client.jobs import JobRoutes
from softmargin.client.models import ModelRoutes
from softmargin.client.predictions import PredictionRoutes
from softmargin.client.reports import ReportRoutes
from softmargin.client.reviews import ReviewRoutes


class Client(
    DatasetRoutes,
    DriftRoutes,
    EvaluationRoutes,
    HealthRoutes,
    ReviewRoutes,
    JobRoutes,
    ModelRoutes,
    PredictionRoutes,
    ReportRoutes,
):
    """A running softmargin service, with a method for each route.

    A table is a pandas or polars frame, an array, a list of dicts, a path, bytes or an open file. An answer
    is a `Record`: the route's JSON as a dict whose fields are also attributes. A refusal raises an error
    from `softmargin.errors`, with the service's message.

    Parameters
    ----------
    url : str, optional
        By default SOFTMARGIN_URL, or else http://127.0.0.1:8000.
    key : str, optional
        An API key. By default SOFTMARGIN_API_KEY, if that is set.
    timeout : float
        Seconds to wait for one answer. It does not limit a wait for a job.
    verbose : bool, optional
        Whether uploads and jobs show their progress. By default they do after three seconds.

    Examples
    --------
    >>> client = softmargin.Client("http://127.0.0.1:8000")
    >>> client.train("examples/churn.csv", name="churn", target="churned").model
    'churn@1'
    >>> client.predict("churn", "examples/churn.csv").probabilities.shape
    (1500, 2)
    """
