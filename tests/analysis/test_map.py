import numpy as np
import pytest

from topiccli.analysis.topics.map import place_circles


def distances(circles):
    return np.linalg.norm(circles[:, None, :2] - circles[:, :2], axis=2)


@pytest.mark.slow
@pytest.mark.parametrize("size", [1, 2, 3, 20, 150])
@pytest.mark.parametrize("alike", [0, 1, None])
def test_circles_stay_inside_and_apart(size, alike):
    rng = np.random.default_rng(size)
    phi = rng.dirichlet(np.full(300, 0.05), size)
    phi /= np.linalg.norm(phi, axis=1, keepdims=True)
    similarity = phi @ phi.T if alike is None else np.full((size, size), alike)
    circles = place_circles(similarity, rng.dirichlet(np.ones(size)))
    radii = circles[:, 2:]
    assert (np.abs(circles[:, :2] - 0.5) + radii <= 0.505).all()
    assert (distances(circles) + np.eye(size) >= radii + radii.T - 0.002).all()


def test_similar_topics_lie_close():
    family = np.arange(24) % 4
    related = family[:, None] == family
    apart = distances(place_circles(np.where(related, 0.5, 0.05), np.full(24, 1 / 24)))
    by_family = apart.reshape(24, 6, 4).mean(axis=1)
    assert (by_family.argmin(axis=1) == family).all()
    assert apart[related].mean() < apart[~related].mean() / 2
