// Training jobs: all of them, and one as it runs.

import { call, get, path, request } from "../api.js";
import { address, go, link, linkButton, query, refresh } from "../parts/address.js";
import { inPageWords } from "../parts/advice.js";
import { confirmed } from "../parts/dialog.js";
import { fill, h } from "../parts/dom.js";
import { duration, moment, percent } from "../parts/format.js";
import { badge, facts, heading, meter } from "../parts/layout.js";
import { actionButton, empty, failure, poll, warnings } from "../parts/states.js";
import { column, figure, minor, paged, table } from "../parts/tables.js";

const TONES = { queued: "plain", running: "accent", succeeded: "good", failed: "bad", cancelled: "plain" };

const isActive = ({ state }) => state === "queued" || state === "running";
const stateBadge = ({ state }) => badge(state, TONES[state]);

const COLUMNS = [
  column("Job", ({ id, name }) => link(["jobs", id], h("strong", name)), "wrapped"),
  column("State", stateBadge),
  column("Result", resultOf, "clipped"),
  minor(figure("Took", timeTaken)),
  minor(figure("Created", ({ created_at }) => moment(created_at))),
];

function timeTaken({ started_at: start, finished_at: end }) {
  return start && end && duration((new Date(end) - new Date(start)) / 1000);
}

const deletedModel = ({ model }) => h("span", `${model} `, badge("deleted"));

function resultOf(job) {
  if (job.state === "running") return meter(job.progress, percent(job.progress, 0));
  if (job.model_deleted) return deletedModel(job);
  return job.model ? link(["models", job.model], job.model) : job.error && inPageWords(job.error);
}

export async function jobsPage({ signal }) {
  const { total } = await get("jobs", { limit: 1 });
  if (!total) return [heading("Jobs"), empty("No jobs yet", link(["train"], "Train a model"))];
  let shown = [];
  const list = paged(25, async (page) => {
    const { items, total } = await get("jobs", page);
    shown = items;
    return { total, content: table(COLUMNS, items) };
  });
  poll({ signal, outlet: h("div"), milliseconds: 1500 }, async () => {
    if (shown.some(isActive)) await list.reload();
  });
  return [heading("Jobs"), h("div.card", list)];
}

export async function jobPage({ id, signal }) {
  const job = await get(path`jobs/${id}`);
  if (query.get("follow") && job.model && !job.model_deleted) openModel(job);
  const asked = Object.entries(job.request).filter(
    ([, value]) => typeof value !== "object" || isFilled(value),
  );
  return [
    heading(`Training ${job.name}`, { note: moment(job.created_at) }),
    h("div.card", isActive(job) ? progress(job, signal) : outcome(job)),
    warnings(job.warnings),
    h("div.card", facts([["job", job.id], ...asked.map(([name, value]) => [name, asText(value)])])),
  ];
}

const openModel = ({ model }) => location.replace(address(["models", model]));
const isFilled = (value) => Object.keys(value ?? {}).length > 0;
const asText = (value) => (typeof value === "string" ? value : JSON.stringify(value));

/** Follows the job, and opens its model when it succeeds. */
function progress(job, signal) {
  const [status, bar] = [h("div.row", { role: "status" }), h("progress", { "aria-label": "Progress" })];
  const [outage, refusal] = [h("div"), h("div")];
  function show({ state, stage, progress }) {
    const text = state === "queued" ? "Waiting for a worker" : `${percent(progress, 0)} · ${stage}`;
    fill(status, stateBadge({ state }), text);
    if (progress) bar.value = progress; // until then the bar only shows that something goes on
  }
  poll({ signal, outlet: outage, milliseconds: 50 }, async () => {
    const now = await call("GET", path`jobs/${job.id}`, { query: { wait: 0.4 }, signal });
    if (isActive(now)) show(now);
    else if (now.model) openModel(now);
    else refresh();
    return !isActive(now);
  });
  const cancel = async () => void (await call("POST", path`jobs/${job.id}/cancel`));
  show(job);
  return [
    h("div.heading", status, actionButton("Cancel", refusal, cancel)),
    bar,
    h("p.note", "The job goes on if you leave this page."),
    outage,
    refusal,
  ];
}

function outcome(job) {
  const outlet = h("div");
  async function remove() {
    if (!(await confirmed("Delete this job?", "Its model and its table remain.", "Delete"))) return;
    await request("DELETE", path`jobs/${job.id}`);
    go(["jobs"]);
  }
  const next =
    job.model && !job.model_deleted
      ? link(["models", job.model], `Open ${job.model}`, { class: "button primary" })
      : job.dataset && linkButton(["train", job.dataset, { job: job.id }], "Train again");
  return [
    h(
      "div.heading",
      h("div.row", stateBadge(job), job.model_deleted && deletedModel(job)),
      h("div.row", next, actionButton("Delete", outlet, remove)),
    ),
    job.error && failure(new Error(job.error)),
    outlet,
  ];
}
