import pytest

from tests.corpora import counts_of, planted, settings_of
from topiccli.engines.algorithms import ALGORITHMS
from topiccli.errors import InputError
from topiccli.training.loop import has_levelled_off, run_engine
from topiccli.training.memory import Job, check_size, memory_needed
from topiccli.training.resources import Resources


def test_levelling_off_is_judged_per_iteration_over_a_window():
    rising = [(10 * step, -10 + 0.01 * step) for step in range(1, 8)]  # 1e-4 of it an iteration
    assert has_levelled_off(rising, 2e-4)
    assert not has_levelled_off(rising, 5e-5)
    assert not has_levelled_off(rising[:3], 2e-4)
    assert not has_levelled_off([(step, -1.0) for step in range(20)], 0)


@pytest.mark.slow
@pytest.mark.parametrize("algorithm", ALGORITHMS)
def test_a_tolerance_stops_early_and_zero_never_does(algorithm):
    def last_iteration(tolerance):
        records = []
        settings = settings_of(4, 300, iterations=200, tolerance=tolerance)
        resources = Resources(progress=records.append)
        run = run_engine(ALGORITHMS[algorithm], counts_of(planted(40)), settings, resources)
        assert records[-1].done == records[-1].total
        assert run.estimate.samples > 0
        return run.history[-1][0]

    assert last_iteration(0.01) < 200 == last_iteration(0)


def test_a_job_that_cannot_fit_is_told_what_would():
    job = Job("lda", 1000, documents=10**6, words=20_000, tokens=10**7, nonzeros=10**7)
    with pytest.raises(InputError, match=r"about 4\.\d GB.*may use 1\.0 GB.*lda-online") as refusal:
        check_size(job, 2**30)
    most = int(str(refusal.value).split("topics=")[1].split(",")[0])
    assert (
        memory_needed(job._replace(topics=most))
        <= 2**30
        < memory_needed(job._replace(topics=most + 1))
    )
