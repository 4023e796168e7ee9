import numpy as np
import pytest

from earmark.lattice.graph import Scales
from earmark.lattice.posteriors import arc_posteriors, sample_paths
from tests.lattice.graphs import random_lattice


def test_sampled_paths_follow_the_posteriors():
    lattice = random_lattice(3)
    drawn = np.bincount(np.concatenate(sample_paths(lattice, Scales(), 4000)), minlength=lattice.arcs)
    assert drawn / 4000 == pytest.approx(arc_posteriors(lattice, Scales()), abs=0.03)
