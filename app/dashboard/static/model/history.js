// How a model came about: its rounds, its members, and the candidates that were tried.

import { get, path } from "../api.js";
import { lineChart, shareAxis } from "../parts/chart.js";
import { h } from "../parts/dom.js";
import { brief, count, counted, duration, fixed, parameters, percent } from "../parts/format.js";
import { badge, card, meter, stat } from "../parts/layout.js";
import { loaded } from "../parts/states.js";
import { column, figure, minor, table } from "../parts/tables.js";

const ROUND = { title: "round", format: count, whole: true };
const ENDINGS = {
  rounds: "Ran every round",
  perfect_hypothesis: "One fits every row",
  no_useful_hypothesis: "No further one helped",
  time_limit: "Stopped at the time limit",
};
const METHOD = column("Method", ({ algorithm, learner }) => [algorithm, " ", badge(learner)]);

export function historyTab(model) {
  return [
    h(
      "dl.stats",
      stat("Algorithm", model.algorithm, counted(model.members.length, "member")),
      stat("Hypotheses", count(model.hypotheses), ENDINGS[model.stopped]),
      stat("Folds", count(model.folds), `Seed ${model.seed}`),
      stat("Training time", duration(model.fit_seconds), counted(model.rows, "row")),
    ),
    loaded(async () => {
      const { rounds, candidates } = await get(path`models/${model.model}/history`);
      return [
        curves(rounds),
        membersCard(model.members),
        candidates.length > 0 && candidatesCard(candidates),
      ];
    }),
  ];
}

function curves(rounds) {
  if (rounds.length < 2) {
    return card("Learning curve", { note: "This model was fitted in a single round, so there is no curve." });
  }
  const series = (name, figure) => ({ name, points: rounds.map((found) => [found.round, found[figure]]) });
  const errors = lineChart({
    x: ROUND,
    y: shareAxis("Error"),
    series: [
      series("training error", "training_error"),
      series("weighted error of the round", "weighted_error"),
    ],
  });
  const smallest = lineChart({
    x: ROUND,
    y: { title: "Smallest margin", format: brief },
    series: [series("smallest training margin", "min_margin")],
  });
  return h(
    "div.halves",
    card("Learning curve", { note: "With wrong labels, a training error of zero is a bad sign." }, errors),
    card("Smallest margin", { note: "It stays below zero while the model gives up on some rows." }, smallest),
  );
}

function membersCard(members) {
  const columns = [
    METHOD,
    column("Share", ({ share }) => meter(share, percent(share, 0))),
    minor(figure("Hypotheses", ({ hypotheses }) => count(hypotheses))),
    column("Parameters", ({ params }) => parameters(params), "code"),
  ];
  const ranked = members.toSorted((a, b) => b.share - a.share);
  return card("Members", { note: "The model is a weighted vote of these." }, table(columns, ranked));
}

function candidatesCard(candidates) {
  const columns = [
    METHOD,
    figure("Log loss", ({ log_loss }) => fixed(log_loss, 4)),
    figure("Error", ({ error }) => percent(error)),
    figure("Share", ({ share }) => (share ? badge(percent(share, 0), "good") : "")),
    column("Parameters that differ", (candidate) => parameters(distinctive(candidate, candidates)), "code"),
  ];
  const ranked = candidates.toSorted((a, b) => a.log_loss - b.log_loss);
  return card(
    "Candidates",
    { note: "Each was scored by cross-validation. The best is first." },
    table(columns, ranked),
  );
}

/** The parameters that set a candidate apart from others with its learner. */
function distinctive({ learner, params }, candidates) {
  const peers = candidates.filter((other) => other.learner === learner);
  return Object.fromEntries(
    Object.entries(params).filter(([name, value]) => peers.some((peer) => peer.params[name] !== value)),
  );
}
