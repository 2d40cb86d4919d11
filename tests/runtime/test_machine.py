import pytest

from topiccli.runtime import machine


@pytest.mark.parametrize(
    ("own", "files"),
    [
        (
            "0::/jobs/night\n",
            {"jobs/night/cpu.max": "max 100000", "jobs/cpu.max": "150000 100000"}
            | {"jobs/night/memory.max": "500000000", "memory.max": "max"},
        ),
        (
            "4:cpu,cpuacct:/docker/abc\n3:memory:/docker/abc\n",
            {"cpu/cpu.cfs_quota_us": "150000", "cpu/cpu.cfs_period_us": "100000"}
            | {"memory/memory.limit_in_bytes": "500000000"},
        ),
    ],
    ids=["version 2", "version 1"],
)
def test_a_containers_limits_count(own, files, tmp_path, monkeypatch):
    for name, text in (files | {"own": own}).items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(machine, "CGROUPS", tmp_path)
    monkeypatch.setattr(machine, "OWN_CGROUPS", tmp_path / "own")
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(64), raising=False)
    assert (machine.usable_threads(), machine.usable_threads(5)) == (2, 5)
    assert machine.usable_memory() == 500_000_000
