"""The quick import of SciPy's sparse matrices, in a process that has imported nothing yet."""

import subprocess
import sys

SCRIPT = """
import sys
import numpy as np
from stepgrad.engine.sparse import csr_array

assert (csr_array(np.eye(2)) @ np.array([3, 4])).tolist() == [3, 4]
assert "numpy.f2py" not in sys.modules
assert np.ma is sys.modules["numpy.ma"] and np.testing is sys.modules["numpy.testing"]

from scipy.special import expit
from scipy.sparse.linalg import spsolve
assert expit(0) == 0.5 and spsolve(csr_array(np.eye(2) * 2), np.ones(2)).tolist() == [0.5, 0.5]
"""


def test_it_skips_unused_parts_of_numpy_and_leaves_numpy_and_scipy_whole():
    subprocess.run([sys.executable, "-c", SCRIPT], check=True)
