import pytest
from hypothesis import Phase, settings
from hypothesis.database import InMemoryExampleDatabase

import foldcheck
from foldcheck.ir import I8


def test_a_failure_that_hypothesis_drew_is_kept_under_its_own_op(monkeypatch):
    def wrong_in_a_chain(name):
        class Copy(foldcheck.Op, name=name):
            source, copy = foldcheck.operand(I8), foldcheck.result(I8)

            def meaning(self, ctx, source):
                return source

            def fold(self, constants):
                return 0 if self.source.owner and self.source.owner.name == name else None

        return Copy

    database, before = InMemoryExampleDatabase(), settings.get_current_profile_name()
    settings.register_profile("remembering", database=database, derandomize=False)
    settings.load_profile("remembering")
    try:
        for name in ("one.copy", "two.copy"):
            with pytest.raises(AssertionError, match="wrong"):
                foldcheck.verify(wrong_in_a_chain(name), seed=1)
        (kept,) = database.fetch(b"foldcheck.verify one.copy")
        # With every other source of chains turned off, the kept one still fails.
        settings.register_profile("reusing", settings(), phases=[Phase.reuse])
        settings.load_profile("reusing")
        database.save(b"foldcheck.verify three.copy", kept)
        subject = wrong_in_a_chain("three.copy")
        monkeypatch.setattr("foldcheck.campaign.verify._SEEDED_PER_EXAMPLE", 0)
        monkeypatch.setattr("foldcheck.campaign.verify.OpSearch._guided", lambda *_: ())
        monkeypatch.setattr("foldcheck.campaign.verify._SEEDED_FOR_IDLE_RULES", (0, 0))
        with pytest.raises(AssertionError, match="wrong"):
            foldcheck.verify(subject, seed=2)
    finally:
        settings.load_profile(before)
    assert sum(map(bool, database.data.values())) == 3
