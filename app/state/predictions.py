"""Where a prediction is made, by what it costs: on the event loop, in a thread, or in a helper."""

import asyncio

from app.operations.allowance import Allowance, OverrunError
from app.operations.scoring import Answer, Decode, ScoringRequest, answer, answer_upload
from app.state.cache import ModelCache
from app.state.feature_orders import FeatureOrders
from app.state.helpers import Helpers
from app.state.metrics import Metrics
from app.state.served_rows import ServedRows
from app.wire.replies import Reply
from app.wire.upload import Upload
from softmargin.limits import Limits

LOOP_MICROSECONDS = 8000  # longer work goes to a thread, so that the event loop goes on answering
THREAD_MICROSECONDS = 30_000  # and longer still to a helper, since a thread holds the GIL for part of it


class Predictions:
    def __init__(
        self,
        limits: Limits,
        cache: ModelCache,
        helpers: Helpers,
        orders: FeatureOrders,
        metrics: Metrics,
        served_rows: ServedRows | None,
    ) -> None:
        self._allowance = Allowance.of(limits, THREAD_MICROSECONDS)
        self._cache, self._helpers, self._orders, self._metrics = cache, helpers, orders, metrics
        self._served_rows = served_rows

    async def reply(self, upload: Upload, decode: Decode, request: ScoringRequest | None) -> Reply:
        """`request` is the upload, decoded, if that was light work. A helper decodes any other."""
        answered = None
        if request is not None:
            served = await self._cache.get(request.model)
            try:
                batch = request.read(served, self._allowance)
                microseconds = served.microseconds(batch, request.options.explain)
                if microseconds <= LOOP_MICROSECONDS:
                    answered = answer(request, served, batch)
                elif microseconds <= THREAD_MICROSECONDS:
                    answered = await asyncio.to_thread(answer, request, served, batch)
            except OverrunError:
                pass
        if answered is None:
            answered = await self._helpers.run(answer_upload, upload, decode)
        if answered.assumes_order:
            await self._orders.check_shared(answered.model)
        self._record(answered)
        return answered.reply

    def _record(self, answered: Answer) -> None:
        """Every prediction that is served passes here once, on the event loop."""
        self._metrics.count_predictions(answered.model, answered.rows)
        if self._served_rows and answered.for_drift and answered.rows:
            self._served_rows.add(answered.for_drift)
