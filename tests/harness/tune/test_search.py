"""The search, against a lab whose timings are made up."""

import json
from dataclasses import asdict
from random import Random

import pytest

from fieldsmith.generator.choices import Site
from fieldsmith.generator.spec import read_spec
from fieldsmith.generator.targets import TARGETS
from fieldsmith.harness.tune import session
from fieldsmith.harness.tune.objective import CURVE
from fieldsmith.harness.tune.search import FINAL, Code, InvalidDefaults, Search, State

KP, KG, *_ = CURVE
PUBLIC = "point_mul_vartime"
NAF_ONLY = {"naf-window", "coordinates"}
SITE = Site(read_spec("K-283"), TARGETS["pclmul"])


class FakeLab:
    """`effects` maps settings to a factor on every time, or to a factor for some operations."""

    def __init__(self, effects, broken=None, noise=0.0, seed=0):
        self.effects, self.broken, self.noise, self.random = effects, broken, noise, Random(seed)
        self.validated, self.timed = [], []

    def generate(self, candidates):
        used = (c.keys() - (NAF_ONLY if c["vartime"] == "regular" else ()) for c in candidates)
        return [
            Code(repr([c[n] for n in sorted(names - {"alpha"})]), frozenset(names))
            for c, names in zip(candidates, used, strict=True)
        ]

    def validate(self, candidates):
        self.validated += candidates
        return [[{"variant": self.broken}] * has(c, self.broken or "no=no") for c in candidates]

    def race(self, candidates, runs):
        assert all(c in self.validated for c in candidates[1:])  # the first is the incumbent
        self.timed += candidates
        return [{n: [self.time(c, n) for _ in range(runs)] for n in CURVE} for c in candidates]

    def time(self, candidate, name):
        ns = 1000 * (1 + self.noise * self.random.expovariate(1))
        for settings, effect in self.effects.items():
            if has(candidate, settings):
                ns *= effect.get(name, 1) if isinstance(effect, dict) else effect
        return ns


def has(candidate, settings):
    return all(candidate.get(n) == o for n, o in (s.split("=") for s in settings.split()))


def changes(search):
    list(search.run(lambda: True))
    best, _ = search.final()
    return {name: option for name, option in best.items() if option != search.defaults[name]}


def tuned(lab, held=None):
    return changes(Search(SITE, held or {}, lab, 2))


def test_gains_add_up_and_a_choice_is_tried_again_beside_a_later_one():
    effects = {"reduce=barrett": 0.9, "window=7": 1.05, "window=7 reduce=barrett": 0.8}
    assert tuned(FakeLab(effects)) == {"reduce": "barrett", "window": "7"}


def test_a_choice_brings_what_it_needs_unless_that_is_held():
    lab = FakeLab({"vartime=naf": {PUBLIC: 1.2}, "vartime=naf naf-window=8": {PUBLIC: 0.5}})
    search = Search(SITE, {}, lab, 2)
    search.defaults["vartime"] = "regular"
    assert changes(search) == {"vartime": "naf", "naf-window": "8"}
    assert tuned(lab, {"vartime": "regular"}) == {}


def test_held_and_untunable_choices_stay_put_and_equal_code_is_timed_once():
    lab = FakeLab({"window=7": 0.5})
    assert tuned(lab, {"window": "3", "threads": "on"}) == {}
    assert {c["window"] for c in lab.timed} == {"3"}
    assert not any({"threads", "base-table"} & c.keys() for c in lab.timed)
    assert len({c["alpha"] for c in lab.timed}) == 1


def test_no_gain_elsewhere_pays_for_a_slower_kp():
    assert tuned(FakeLab({"window=7": {KP: 1.03, KG: 0.2}})) == {}


def test_a_failing_candidate_is_reported_once_and_never_timed():
    lab = FakeLab({"window=7": 0.1, "reduce=barrett": 0.9}, broken="window=7")
    search = Search(SITE, {}, lab, 2)
    assert changes(search) == {"reduce": "barrett"}
    assert search.state.failures == [{"variant": "window=7"}]
    assert not any(has(candidate, "window=7") for candidate in lab.timed)


def test_failing_defaults_end_the_search():
    with pytest.raises(InvalidDefaults):
        tuned(FakeLab({}, broken="window=7"), {"window": "7"})


@pytest.mark.parametrize("seed", range(10))
def test_noise_neither_wins_nor_hides_a_real_gain(seed):
    assert tuned(FakeLab({}, noise=0.2, seed=seed)) == {}
    assert tuned(FakeLab({"window=7": 0.8}, noise=0.1, seed=seed)) == {"window": "7"}


def test_a_gain_that_the_final_does_not_bear_out_is_dropped():
    class Fickle(FakeLab):
        def race(self, candidates, runs):
            self.effects = {"window=7": 1.1 if runs == FINAL else 0.8}
            return super().race(candidates, runs)

    search = Search(SITE, {}, Fickle({}), 2)
    assert changes(search) == {}
    assert search.state.best["window"] == "7"


def test_a_slow_spell_in_the_final_does_not_undo_the_search():
    spells = [1.5]

    class Disturbed(FakeLab):
        def race(self, candidates, runs):
            self.effects = {"window=7": spells.pop() if runs == FINAL and spells else 0.8}
            return super().race(candidates, runs)

    assert (tuned(Disturbed({})), spells) == ({"window": "7"}, [])


def test_a_resumed_search_ends_the_same_and_repeats_nothing():
    effects = {"window=7": 0.9, "reduce=barrett": 0.9}
    whole, first, second = (Search(SITE, {}, FakeLab(effects), 2) for _ in range(3))
    steps = iter(range(4, -1, -1))
    list(first.run(lambda: next(steps)))
    assert first.state.pending
    second.state = State(**json.loads(json.dumps(asdict(first.state))))
    assert changes(second) == changes(whole) == {"window": "7", "reduce": "barrett"}
    assert second.state.tried == whole.state.tried


def test_the_budget_leaves_room_for_the_final(monkeypatch):
    clock = iter(range(0, 1000, 10))
    monkeypatch.setattr(session, "monotonic", lambda: next(clock))
    may_go_on = session._within(65)
    assert [may_go_on() for _ in range(5)] == [True, True, True, True, False]
