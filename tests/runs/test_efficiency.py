import platform

import numpy as np
import pytest

from bfd.allocator import keep_freed_memory
from bfd.runs.efficiency import watch_resources


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="other allocators are left alone")
def test_peak_memory_is_not_an_earlier_jobs():
    keep_freed_memory()
    with watch_resources([]):
        earlier = [np.ones(2**20) for _ in range(50)]  # 420 MB
    with watch_resources([]) as large:
        earlier.clear()
    with watch_resources([]) as small:
        pass
    assert small["peak_memory_bytes"] < large["peak_memory_bytes"] - 300e6
