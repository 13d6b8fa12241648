// The rows of one sitting: those still to come, and those just done, which can be undone.

import { get, path } from "../api.js";
import { remembered } from "../parts/memory.js";

const BATCH = 14; // few enough that each batch has learnt from the answers before it
const RESERVE = 6; // fetch more while there are still so many to work on
const MOST_UNDONE = 30;

/** It fires "change" when `current`, `last` or `error` may have changed. */
export class Queue extends EventTarget {
  error = null;
  isLoading = false;
  #rows = [];
  #seen; // the rows that this sitting has had, which the service may offer again

  /** With `filters`, the rows are the suspects that pass them. Otherwise the service chooses. */
  constructor({ model }, outbox, filters) {
    super();
    Object.assign(this, { model, outbox, filters, memory: remembered("sitting", model) });
    const { done = [], skipped = [], place } = this.memory.get() ?? {};
    Object.assign(this, { done, skipped, place });
    this.#seen = new Set([...skipped, ...outbox.pending.map(({ row }) => row)]);
  }

  get current() {
    return this.#rows[0];
  }

  /** The latest of { item, answer }. */
  get last() {
    return this.done.at(-1);
  }

  /** An answer is { label }, { drop: true } or { skip: true }. */
  answer(answer) {
    const item = this.#rows.shift();
    this.done = [...this.done, { item, answer }].slice(-MOST_UNDONE);
    if (answer.skip) this.skipped.push(item.row);
    else this.outbox.add({ row: item.row, ...answer });
    this.#changed();
    if (this.#rows.length <= RESERVE) this.fetch();
  }

  /** A row that was done in this sitting comes back at once, and any other when its turn comes. */
  undo(row = this.last.item.row) {
    const entry = this.done.find(({ item }) => item.row === row);
    this.done = this.done.filter((other) => other !== entry);
    this.skipped = this.skipped.filter((other) => other !== row);
    if (!entry?.answer.skip) this.outbox.add({ row, undo: true });
    if (entry) {
      this.#rows = [entry.item, ...this.#rows.filter((item) => item.row !== row)];
      this.#seen.add(row);
    } else this.#seen.delete(row);
    this.#changed();
  }

  offerSkipped() {
    for (const row of this.skipped) this.#seen.delete(row);
    this.done = this.done.filter(({ answer }) => !answer.skip);
    this.skipped = [];
    this.fetch();
  }

  async fetch() {
    if (this.isLoading) return;
    [this.isLoading, this.error] = [true, null];
    this.dispatchEvent(new Event("change"));
    try {
      const limit = BATCH + this.#rows.length + this.skipped.length + this.outbox.pending.length;
      const fresh = (await this.#offered(limit)).filter(({ row }) => !this.#seen.has(row));
      for (const { row } of fresh) this.#seen.add(row);
      // After a reload, go on with the row that was on the screen.
      this.#rows.push(...fresh.toSorted((a, b) => (b.row === this.place) - (a.row === this.place)));
    } catch (error) {
      this.error = error;
    }
    this.isLoading = false;
    this.#changed();
  }

  async #offered(limit) {
    if (!this.filters) return (await get(path`models/${this.model}/reviews/next`, { limit })).rows;
    return (await get(path`models/${this.model}/suspects`, { ...this.filters, limit, values: true }))
      .suspects;
  }

  #changed() {
    this.place = this.current?.row ?? this.place;
    this.memory.set({ done: this.done, skipped: this.skipped, place: this.place });
    this.dispatchEvent(new Event("change"));
  }
}
