import platform

import pytest
import torch

from pipeline.backends.memory import free_bytes, reuse_freed_memory

VERSION_1 = ("memory/", "memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file")
VERSION_2 = ("", "memory.max", "memory.current", "inactive_file")


@pytest.mark.parametrize(("line", "names"), [("4:memory", VERSION_1), ("0:", VERSION_2)])
def test_a_limit_on_an_enclosing_cgroup_counts_and_its_file_cache_is_free(line, names, tmp_path):
    mount, limit, used, cache = names
    files = {
        "proc/self/cgroup": f"5:cpu:/other\n{line}:/job/step\n",
        f"sys/fs/cgroup/{mount}job/step/{limit}": "max\n",
        f"sys/fs/cgroup/{mount}job/{limit}": "9000\n",
        f"sys/fs/cgroup/{mount}job/{used}": "5000\n",
        f"sys/fs/cgroup/{mount}job/memory.stat": f"anon 4700\n{cache} 300\n",
    }
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_text(text)

    assert free_bytes(torch.device("cpu"), tmp_path) == 4300


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="It is a setting of glibc's.")
def test_a_layers_results_reuse_the_pages_of_the_last():
    import resource

    def new_pages_for_160_mb():
        before = resource.getrusage(resource.RUSAGE_SELF).ru_minflt
        _ = [torch.ones(5_000_000) for _ in range(8)]
        return resource.getrusage(resource.RUSAGE_SELF).ru_minflt - before

    reuse_freed_memory()
    new_pages_for_160_mb()

    assert min(new_pages_for_160_mb() for _ in range(3)) * resource.getpagesize() < 50e6
