"""The retry rules, against a second statement of them that works from a log."""

import random

import pytest

from cartesian_hand_ros.errors import HandError
from cartesian_hand_ros.flow.retry import Cursor, rollback_targets
from cartesian_hand_ros.flow.schema import TaskConfig
from cartesian_hand_ros.results import ActionResult, RetryContext

CONDITIONS = ["goal_not_satisfied", "execution_failed"]
REASONS = ["IK_FAIL: too far", "COLLISION: the tray", "it slipped"]


def flow(*own_rules, rules=None):
    """Actions a0, a1, ... with those lists of rules; None is no retry_config."""

    def config(rules):
        return None if rules is None else {"rules": rules}

    actions = [
        {"stereotype": "wait", "name": f"a{index}", "retry_config": config(own)}
        for index, own in enumerate(own_rules)
    ]
    return TaskConfig(name="flow", actions=actions, retry_config=config(rules))


def random_rules(rng, latest):
    return [
        {
            "condition": rng.choice(["all", "all", *CONDITIONS]),
            "reason_pattern": rng.choice([None, None, None, "IK_FAIL", "tray"]),
            "retry_times": rng.randrange(4),
            "retry_from": rng.choice([None, f"a{rng.randint(0, latest)}"]),
            "rollback_state": rng.random() < 0.5,
        }
        for _ in range(rng.randrange(5))
    ]


def expected_steps(own_rules, task_rules, outcomes):
    """After each outcome: the next index, whether to roll back, the context and the results."""
    index, results, log = 0, [], []  # the log has (action, rule's number, context) for each run

    def context():
        for when, (action, _, retry) in reversed(list(enumerate(log))):
            if retry and (action, None, None) not in log[when:]:
                return retry
        return None

    for outcome in outcomes:
        if index == len(own_rules):
            return
        condition, reason = outcome or (None, "")
        results = [*results, ActionResult(f"a{index}", not outcome, reason, context())]
        if not outcome:
            log.append((index, None, None))
            index += 1
            yield index, False, context(), results
            continue
        rules = task_rules if own_rules[index] is None else own_rules[index]
        matching = [
            number
            for number, rule in enumerate(rules)
            if rule["condition"] in {"all", condition}
            if rule["reason_pattern"] is None or rule["reason_pattern"] in reason
        ]
        used = sum(entry[:2] == (index, *matching[:1]) for entry in log)
        if not matching or used == (rule := rules[matching[0]])["retry_times"]:
            yield index, False, context(), results
            return
        target, rollback = rule["retry_from"] or f"a{index}", rule["rollback_state"]
        retry = RetryContext(used + 1, rule["retry_times"], f"a{index}", reason, target, rollback)
        log.append((index, matching[0], retry))
        index = int(target[1:])
        results = results[:index]
        yield index, rollback, retry, results


def test_random_flows_follow_the_rules():
    endings, longest = set(), 0
    for seed in range(1000):
        rng = random.Random(seed)
        own = [rng.choice([None, random_rules(rng, i)]) for i in range(rng.randint(1, 6))]
        shared = random_rules(rng, own.index(None) if None in own else 0)
        failures = [(condition, reason) for condition in CONDITIONS for reason in REASONS]
        outcomes = rng.choices([None] * 9 + failures, k=500)
        task = flow(*own, rules=shared)
        cursor, steps = Cursor(task), list(expected_steps(own, shared, outcomes))
        targets, kept = rollback_targets(task), set()
        for outcome, step in zip(outcomes, steps, strict=False):
            assert not cursor.finished, seed
            kept |= {cursor.index} & targets.keys()
            if not outcome:
                kept = {target for target in kept if targets[target] > cursor.index}
            rollback = cursor.fail(*outcome) if outcome else bool(cursor.succeed())
            assert (cursor.index, rollback, cursor.retry, cursor.results) == step, seed
            assert not rollback or cursor.index in kept, seed
        assert cursor.finished, seed
        assert bool(cursor.failure) == (cursor.index < len(own)), seed
        endings.add(bool(cursor.failure))
        longest = max(longest, len(steps))
    assert endings == {True, False}
    assert longest > 15


def test_a_used_up_rule_still_decides():
    cursor = Cursor(flow([{"retry_times": 2}, {"retry_times": 9}]))
    for _ in range(3):
        cursor.fail("execution_failed", "it slipped")
    assert cursor.failure == "a0 failed after 2 retries: it slipped"
    assert [result.retry.attempt for result in cursor.results] == [2]


def test_snapshots_are_taken_only_where_a_rule_can_use_them():
    back = {"retry_times": 1, "rollback_state": True}
    own = [
        [],
        None,
        [{"retry_times": 1}],
        [back | {"retry_times": 0}],
        [back | {"retry_from": "a2"}],
    ]
    assert rollback_targets(flow(*own, rules=[back])) == {1: 1, 2: 4}


def test_a_debugger_can_go_on_after_a_failure():
    cursor = Cursor(flow(None, None, None, None, rules=[{"retry_times": 1}]))
    for _ in range(2):
        cursor.fail("execution_failed", "stuck")
    cursor.skip()
    assert (cursor.index, cursor.finished, cursor.retry) == (1, False, None)
    cursor.skip()
    cursor.jump(3)
    cursor.succeed()
    assert cursor.finished
    assert [(each.name, each.reason) for each in cursor.results] == [
        ("a0", "stuck"),
        ("a1", "skipped"),
        ("a3", ""),
    ]
    cursor.jump(0)
    assert cursor.results == []
    cursor.fail("execution_failed", "stuck")
    assert cursor.failure == "a0 failed after 1 retry: stuck"
    with pytest.raises(HandError, match="no action 4"):
        cursor.jump(4)
