"""Inverse kinematics within the joints' limits."""

import numpy as np
from scipy.spatial.transform import Rotation

from sayso.core.geometry import Array
from sayso.models.body import BodyModel

LIMIT_MARGIN = 0.02  # rad
TOLERANCE = (0.001, 0.01)  # m and rad
DAMPING = 0.02
LEANING = 0.01  # m a radian: with five joints, it leans the hand rather than miss the position
LONGEST_STEP = 0.5  # rad
ITERATIONS = 40


def solve(body: BodyModel, T_base_tools: Array, yaws: Array) -> tuple[Array, Array]:
    """Joint angles for each pose, and whether they reach it.

    `yaws` are the poses' own, but may run past a half turn, which says which way round the wrist winds.
    Every solution is drawn to one posture, turned to face its target, so that near poses get near angles.
    """
    spec = body.spec
    lower, upper = spec.lower + LIMIT_MARGIN, spec.upper - LIMIT_MARGIN
    bearings = np.arctan2(T_base_tools[:, 1, 3], T_base_tools[:, 0, 3])
    posture = np.tile(spec.working, (len(T_base_tools), 1))
    posture[:, 0] += body.turns[0] * bearings
    posture[:, -1] += body.turns[1] * (yaws - bearings)
    leaning, damping = (1.0, DAMPING) if len(lower) > 5 else (LEANING, LEANING / 5)
    weights = np.repeat([1.0, leaning], 3)
    angles = posture.clip(lower, upper)
    for iteration in range(ITERATIONS):
        T, jacobian = body.tool_and_jacobian(angles)
        turns = Rotation.from_matrix(T_base_tools[:, :3, :3] @ T[:, :3, :3].transpose(0, 2, 1), assume_valid=True)
        error = np.hstack([T_base_tools[:, :3, 3] - T[:, :3, 3], turns.as_rotvec()])
        misses = np.linalg.norm(error.reshape(-1, 2, 3), axis=2) / TOLERANCE
        if misses.max() < 0.1 or iteration == ITERATIONS - 1:
            break
        error, jacobian = weights * error, weights[:, None] * jacobian
        if len(lower) <= 5:  # it has no joint to spare, so those that are at their limits must be left out
            pulls = np.einsum("nej,ne->nj", jacobian, error)
            jacobian *= ~(((angles >= upper) & (pulls > 0)) | ((angles <= lower) & (pulls < 0)))[:, None]
        inverse = jacobian.transpose(0, 2, 1) @ np.linalg.inv(
            jacobian @ jacobian.transpose(0, 2, 1) + damping**2 * np.eye(6)
        )
        drift = (posture - angles)[..., None] * (0.3 if iteration < 4 else 0.0)
        step = (inverse @ (error[..., None] - jacobian @ drift) + drift)[..., 0]
        step *= LONGEST_STEP / np.maximum(np.abs(step).max(axis=1, keepdims=True), LONGEST_STEP)
        angles = (angles + step).clip(lower, upper)
    return angles, misses.max(axis=1) < 1
