// Stores answers in the background and in order, so that a reviewer never waits for the service.
// They outlast a change of page, a reload and an outage.

import { call, get, path, request } from "../api.js";
import { remembered } from "../parts/memory.js";

const outboxes = new Map();

export function outboxOf(model) {
  if (!outboxes.has(model)) outboxes.set(model, new Outbox(model));
  return outboxes.get(model);
}

addEventListener("beforeunload", (event) => {
  if ([...outboxes.values()].some(({ pending }) => pending.length)) event.preventDefault();
});

/** It fires "change" when `pending`, `totals` or `error` has changed, and "stored" after each request. */
class Outbox extends EventTarget {
  totals = null;
  error = null;
  #sending = null;

  constructor(model) {
    super();
    this.url = path`models/${model}/reviews`;
    this.memory = remembered("unsent", model);
    this.pending = this.memory.get() ?? [];
  }

  /** An entry is a review, or { row, undo: true }. */
  add(entry) {
    this.pending.push(entry);
    this.#changed();
    this.flush();
  }

  /** Resolves once everything is stored, or there is an `error`. */
  flush() {
    return (this.#sending ??= this.#sendAll().finally(() => (this.#sending = null)));
  }

  async #sendAll() {
    this.error = null;
    try {
      while (this.pending.length) {
        const batch = this.#nextBatch();
        this.totals = await this.#send(batch);
        this.pending.splice(0, batch.length);
        this.#changed();
        this.dispatchEvent(new Event("stored"));
      }
    } catch (error) {
      this.error = error;
      this.#changed();
    }
  }

  /** An undo goes alone. */
  #nextBatch() {
    const undo = this.pending.findIndex((entry) => entry.undo);
    return this.pending.slice(0, undo < 0 ? undefined : undo || 1);
  }

  async #send(batch) {
    if (!batch[0].undo) return call("POST", this.url, { json: { reviews: batch } });
    await request("DELETE", `${this.url}/${batch[0].row}`).catch((error) => {
      if (error.status !== 404) throw error; // a 404 says that it is undone already
    });
    return get(`${this.url}/next`, { limit: 0 });
  }

  #changed() {
    this.memory.set(this.pending);
    this.dispatchEvent(new Event("change"));
  }
}
