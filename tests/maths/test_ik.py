import numpy as np

from mocap_studio.maths import ik, quaternions, vectors


def test_a_knee_does_not_pop_flip_or_stretch_near_full_extension():
    distances = np.linspace(0.9, 1.05, 61) * 2 * np.hypot(40, 20)
    root, knee, ankle, hinge = (
        np.outer(point, np.ones(61)) for point in ((0, 0, 0), (0, -40, 20), (0, -80, 0), (1, 0, 0))
    )
    target = np.outer((0, -1, 0), distances)
    bend, swing, shortfall = ik.two_bone(root, knee, ankle, target, hinge)
    new_knee = quaternions.rotate(swing, knee)
    new_ankle = quaternions.rotate(swing, knee + quaternions.rotate(bend, ankle - knee))
    np.testing.assert_allclose(vectors.length(new_ankle - target), shortfall, atol=1e-9)
    assert shortfall[:28].max() < 1e-9 and shortfall[-1] > 4
    assert new_knee[2].min() > 4 and np.abs(np.diff(new_knee[2])).max() < 0.5
    np.testing.assert_allclose(ik.two_bone(root, knee, ankle, ankle, hinge).bend, quaternions.identity(61))
