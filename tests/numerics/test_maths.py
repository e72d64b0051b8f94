import numba
import numpy as np
import pytest

from bandit_core.numerics import maths

TINY_TO_HUGE = np.geomspace(1e-30, 1e30, 20_001)
AROUND_ZERO = np.concatenate([-np.geomspace(1e-20, 0.999, 5000), np.geomspace(1e-20, 80, 5000)])


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("log", np.append(TINY_TO_HUGE, np.linspace(0.5, 2, 5000))),
        ("inverse_sqrt", TINY_TO_HUGE),
        ("log1p", AROUND_ZERO),
        ("exp", np.linspace(-79, 86, 20_001)),
        ("expm1", AROUND_ZERO),
    ],
)
def test_single_precision_is_right_to_its_last_few_bits(name, values):
    function, values = getattr(maths, name), values.astype(np.float32)
    ours = numba.njit(lambda values: np.array([function(value) for value in values]))(values)
    assert ours.dtype == np.float32
    exact = {"inverse_sqrt": lambda x: x**-0.5}.get(name) or getattr(np, name)
    np.testing.assert_allclose(ours, exact(values.astype(float)), rtol=4 * 2**-23)


def test_exp_of_a_barred_arm_is_exactly_zero():
    assert numba.njit(lambda x: maths.exp(x))(np.float32(-1e30)) == 0
