"""Contributions against Shapley values that are found by trying every coalition."""

from dataclasses import replace
from itertools import combinations
from math import comb

import numpy as np
import pytest

from softmargin.encoded import Encoded
from softmargin.errors import ConflictError, InvalidInputError
from softmargin.features.words import weigh_words
from softmargin.learners.trees.routing import COLUMN
from softmargin.model.file import dump_model, load_model
from softmargin.model.scorer import Scorer
from softmargin.reports.explanations import explain
from tests.support.fitting import fit_once, noisy_rings, train
from tests.support.texts import CHINESE, LATIN, topic_texts


def mixed_table(classes, rows=240):
    """Numbers with gaps, a category, and a date, which is several columns and one feature."""
    columns, _ = noisy_rings(rows, classes)
    random = np.random.default_rng(1)
    columns["c"] = np.where(random.random(rows) < 0.2, None, columns["c"])
    columns["kind"] = np.where(columns["y"] + random.random(rows) > 0.8, "p", random.choice(["q", "r"], rows))
    columns["day"] = (np.datetime64("2020-01-01") + random.integers(900, size=rows)).astype(str)
    return columns


def text_table(classes, **script):
    texts, labels = topic_texts(240, classes, **script)
    return {"body": texts, "size": labels + np.random.default_rng(0).normal(size=240).round(2), "y": labels}


def encode(model, columns):
    rows = zip(*(np.asarray(columns[name]).tolist() for name in model.encoder.names), strict=True)
    return model.encoder.encode_rows(list(map(list, rows)))[0]


def shapley(value, players):
    found = np.zeros(players)
    for size in range(players):
        for team in combinations(range(players), size):
            for player in set(range(players)) - set(team):
                found[player] += (
                    (value({*team, player}) - value(set(team))) / players / comb(players - 1, size)
                )
    return found


def expected_leaf(trees, tree, row, training, is_known, leaf=0, after=0):
    """Follows the row at a known column's split, and goes both ways as the training rows do at any other."""
    splits = trees.splits[trees.starts[tree] : trees.starts[tree + 1]]
    for number, (parent, column, low, span) in enumerate(splits.tolist()):
        if number >= after and parent == leaf:
            moves = (training[column].astype(int) - low) % 256 <= span
            share = float((int(row[column]) - low) % 256 <= span) if is_known[column] else moves.mean()
            sides = (share, moves, number + 1), (1 - share, ~moves, leaf)
            return sum(
                weight * expected_leaf(trees, tree, row, training[:, rows], is_known, child, number + 1)
                for weight, rows, child in sides
                if weight
            )
    return float(trees.values[trees.starts[tree] + tree + leaf])


@pytest.mark.parametrize(("classes", "depth"), [(2, 7), (3, 3)])
def test_trees_get_their_exact_shapley_values(classes, depth):
    columns = mixed_table(classes, rows=120)
    model = fit_once(columns, rounds=2, depth=depth)
    rows, [member] = encode(model, columns), model.scorer.members
    trees, binned = member.hypotheses, member.hypotheses.bins.apply(rows.dense)
    labels = np.arange(3) % classes
    found = model.explainer.explain(rows[:3], labels)
    for row, label in enumerate(labels):
        weights = member.shares() * (2 * label - 1 if classes == 2 else member.columns == label)

        def vote(team, row=row, weights=weights):
            is_known = np.isin(model.encoder.sources, list(team))
            leaves = [
                expected_leaf(trees, tree, binned[:, row], binned, is_known) for tree in range(len(trees))
            ]
            return weights @ leaves

        np.testing.assert_allclose(found.contributions[row], shapley(vote, 5), atol=1e-6)
        assert found.baselines[row] == pytest.approx(model.predict(rows).votes[:, label].mean(), abs=1e-6)


def test_features_share_a_statistic_that_needs_them_both():
    random = np.random.default_rng(0)
    first, second, other = random.integers(20, size=(3, 6000))
    columns = {"y": random.integers(2, size=(20, 20))[first, second]}
    for name, codes in (("first", first), ("second", second), ("other", other)):
        columns[name] = [f"v{code}" for code in codes]
    model = fit_once(columns, rounds=1, depth=1, target_statistics=10, feature_fraction=1)
    rows, trees = encode(model, columns)[:50], model.scorer.members[0].hypotheses
    statistics = trees.bins.statistics
    sources = statistics.columns[(trees.splits[0, COLUMN] - 3) // statistics.buckets.shape[1]]
    assert trees.splits[0, COLUMN] >= 3
    assert {0, 1} <= set(sources)
    found = model.explainer.explain(rows, np.ones(50, int))
    takes_part = np.isin(range(3), sources)
    expected = np.outer(model.predict(rows).votes[:, 1] - found.baselines, takes_part / takes_part.sum())
    np.testing.assert_allclose(found.contributions, expected, atol=1e-6)


def test_a_path_of_more_features_than_one_group_of_points_covers_is_still_exact():
    """One leaf is behind a test of each of 24 features, so by symmetry they share its vote equally."""
    random = np.random.default_rng(0)
    model = fit_once(
        {f"x{at}": random.normal(size=60) for at in range(24)} | {"y": np.arange(60) % 2}, rounds=1
    )
    [member] = model.scorer.members
    splits = np.array([[at, at, 0, 255] for at in range(24)], np.int32)
    values = np.eye(25, dtype=np.float32)[-1]
    chain = replace(member.hypotheses, splits=splits, starts=np.array([0, 24], np.int32), values=values)
    member = replace(member, hypotheses=chain, background=0.5 ** np.r_[1:25, 24].astype(np.float32))
    model = replace(model, scorer=Scorer([member], np.ones(1), None, 2))
    found = model.explainer.explain(Encoded(np.zeros((1, 24), np.float32)), np.ones(1, int))
    np.testing.assert_allclose(found.contributions, (1 - 0.5**24) / 24, rtol=1e-9)


def test_a_kernel_member_of_two_features_gets_its_exact_values():
    columns, _ = noisy_rings(200)
    del columns["c"]
    model = train(columns, algorithm="adaboost", learner="rbf", params={"rounds": 2}, folds=0).model
    rows, [member] = encode(model, columns)[:1], model.scorer.members
    point = member.hypotheses.space.transform(rows.dense)

    def vote(team):
        points = np.where([axis in team for axis in range(2)], point, member.background)
        return member.hypotheses.values(points, member.shares()).mean(axis=0) @ member.shares()

    found = model.explainer.explain(rows, np.ones(1, int))
    np.testing.assert_allclose(found.contributions[0], shapley(vote, 2), atol=1e-6)


@pytest.fixture(scope="module")
def texts():
    columns = text_table(3)
    return columns, train(columns, folds=2, params={"rounds": 10}).model


def test_a_linear_member_gets_each_term_less_its_mean(texts):
    columns, model = texts
    member = next(member for member in model.scorer.members if member.hypotheses.kind == "linear")
    alone, rows = replace(model, scorer=Scorer([member], np.ones(1), None, 3)), encode(model, columns)
    found = alone.explainer.explain(rows, np.zeros(len(rows), int))
    scores = member.hypotheses.scores(rows)[:, 0]
    row = int(np.abs(scores).argmin())  # far from being clipped
    other_texts = Encoded(rows.dense[[row] * len(rows)], rows.sparse)
    expected = scores[row] - member.hypotheses.scores(other_texts)[:, 0].mean()
    assert found.contributions[row, 0] == pytest.approx(expected, abs=1e-3)


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("table", [mixed_table, text_table])
@pytest.mark.parametrize("learner", [None, "tree", "rbf", "svm"])
def test_the_parts_add_up_to_any_labels_vote_whatever_the_batch(learner, table, classes):
    columns = table(classes)
    fields = {"algorithm": "adaboost", "learner": learner, "folds": 0} if learner else {"folds": 2}
    model = load_model(dump_model(train(columns, params={"rounds": 3}, **fields).model))
    rows, labels = encode(model, columns)[:12], np.arange(12) % classes
    found = model.explainer.explain(rows, labels)
    votes = model.predict(rows).votes[np.arange(12), labels]
    assert found.contributions.shape == (12, len(columns) - 1)
    np.testing.assert_allclose(found.baselines + found.contributions.sum(axis=1), votes, atol=1e-5)
    alone = model.explainer.explain(rows[7:8], labels[7:8])
    np.testing.assert_array_equal(alone.contributions[0], found.contributions[7])


@pytest.mark.parametrize("script", [{"letters": LATIN}, {"letters": CHINESE, "space": ""}])
@pytest.mark.parametrize("fields", [{"folds": 2}, {"algorithm": "adaboost", "folds": 0}])
def test_the_heaviest_word_is_one_that_tells_the_class(script, fields):
    columns = text_table(2, **script)
    del columns["size"]
    model = train(columns, params={"rounds": 5}, **fields).model
    rows, sent = encode(model, columns)[:30], columns["body"][:30]
    found = explain(model, rows, columns["y"][:30], [sent])
    telling = 0
    for text, label, words in zip(sent, columns["y"], found.words["body"], strict=False):
        word, weight = words[0]
        assert word in text
        holders = [other for body, other in zip(columns["body"], columns["y"], strict=True) if word in body]
        telling += weight > 0 and np.mean(np.equal(holders, label)) > 0.75
    assert telling >= 27


def test_words_keep_their_spelling_and_all_of_the_weight(texts):
    columns, model = texts
    vocabulary, (first, second) = model.encoder.features[0].vocabulary, columns["body"][0].split()[:2]
    text = f"  {first.upper()},  {second}\n{first} !"
    ngrams = vocabulary.encode([text.lower()]).indices
    words = weigh_words(vocabulary, text, ngrams, np.ones(len(ngrams)))
    assert list(words) == [first.upper(), ",", second, "!"]
    assert sum(words.values()) == pytest.approx(len(ngrams))


def test_trees_without_covers_say_to_retrain_and_forged_covers_are_refused():
    model = fit_once(noisy_rings(100)[0], rounds=2)
    [member] = model.scorer.members

    def explainer(covers):
        return replace(
            model, scorer=Scorer([replace(member, background=covers)], np.ones(1), None, 2)
        ).explainer

    with pytest.raises(ConflictError, match="Retrain"):
        explainer(None)
    for forged in (member.background[1:], 0 * member.background):
        with pytest.raises(InvalidInputError, match="cover"):
            explainer(forged)
