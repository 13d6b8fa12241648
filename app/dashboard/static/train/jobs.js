// Starting a job, and following it to its model.

import { call, path } from "../api.js";
import { go } from "../parts/address.js";

/** The job's page then opens the model, even if the job has ended before the page is shown. */
export const follow = (job) => go(["jobs", job.id, { follow: true }]);

/** With a version's table, its request and the reviews so far. `fields` replace those of the request. */
export async function retrain({ model }, fields = {}) {
  follow(await call("POST", path`models/${model}/retrain`, { json: fields }));
}
