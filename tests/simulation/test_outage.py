from emodm.simulation.outage import Span, Watch


def test_a_failure_counts_once_a_later_design_succeeds():
    watch = Watch()
    watch.failed("a")
    watch.failed("b")
    assert (list(watch.held), watch.suspicious) == (["a", "b"], False)
    assert (watch.succeeded(), watch.held) == (["a", "b"], {})


def test_a_run_that_began_before_an_outage_does_not_hide_it():
    watch = Watch()
    for number in range(8):
        watch.failed(number, Span(10 + number, 11 + number))
    assert watch.succeeded(Span(0, 30)) == []
    assert watch.suspicious
    for _ in range(3):
        assert not watch.down
        assert watch.checked(False) == []
    assert watch.down


def test_a_known_good_design_that_fails_by_chance_is_no_outage():
    watch = Watch()
    watch.failed("a")
    for _ in range(6):
        watch.checked(False)
    assert not watch.down
    assert (watch.checked(True), watch.suspicious) == (["a"], False)
