import numpy as np
import pytest
from scipy.cluster.hierarchy import fcluster, linkage

from topiccli.engines.ward import ward


@pytest.mark.parametrize("groups", [1, 2, 7, 60])
def test_ward_equals_scipys(groups):
    points = np.random.default_rng(groups).random((60, 8))
    points /= np.linalg.norm(points, axis=1, keepdims=True)
    ours = ward((points @ points.T).astype("f4"), groups)
    theirs = fcluster(linkage(points, "ward"), groups, "maxclust")
    assert (np.equal.outer(ours, ours) == np.equal.outer(theirs, theirs)).all()
