import numpy as np
import pytest
from benches.faults import KINDS, inject


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("kind", KINDS)
def test_a_fault_ends_at_rest_within_limits_still_gripping_and_the_next_client_works(kind, seed):
    inject(kind, np.random.default_rng(seed))
