"""Finding things by name in one frame, with no table to go by: the detector proposes, and SigLIP judges."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.special import expit

from sayso.core.geometry import Array
from sayso.core.robot import CameraSpec, Frame
from sayso.models.detector import detector
from sayso.models.vision import vision_model
from sayso.perception.boxes import best_distinct, overlaps
from sayso.perception.vocabulary import vocabulary

FOR_EACH, FOR_ANY = 2, 22  # boxes that are judged: the detector's best for each phrase, and for anything
OBJECTNESS = 1.5  # its weight in choosing a box, where the two models' logits for the phrase each have 1
VOTING, NEIGHBOUR = 2.0, 0.1  # boxes that overlap the best by the second share in it, at this temperature
PRESENT = -12.0  # SigLIP's logit, its margin over other nouns, and twice the detector's logit must sum to more
GREY = 128


@dataclass(frozen=True)
class Spot:
    box: list[int]
    position: list[float] | None  # in the camera's optical frame; None if no depth was read near it
    score: float


def spot(frame: Frame, camera: CameraSpec, phrases: Sequence[str]) -> dict[str, Spot | None]:
    boxes, anything, detected = detector().detect(frame.rgb, phrases)
    usable, chosen = np.where((boxes[:, 2:] - boxes[:, :2]).min(axis=1) > 4, 0, -np.inf), list[int]()
    for scores, count in [*((column, FOR_EACH) for column in detected.T), (anything, FOR_ANY)]:
        chosen = best_distinct(boxes, scores + usable, count, chosen)
    if not chosen:
        return dict.fromkeys(phrases)
    boxes, anything, detected, model = boxes[chosen], anything[chosen], detected[chosen], vision_model()
    looks = np.vstack([model.embed_images([_crop(frame.rgb, box, model.image_size)]) for box in boxes])
    things, found = vocabulary("things"), dict[str, Spot | None]()
    for phrase, detections in zip(phrases, detected.T, strict=True):
        fits = things.fits(phrase, looks)
        best = int((merits := fits + detections + OBJECTNESS * anything).argmax())
        evidence = 2 * fits[best] - things.logits(looks[best]).max() + 2 * detections[best] - PRESENT
        # A part of a thing often fits as well as the whole, so the box is a vote of those round the best.
        votes = np.exp((merits - merits[best]) / VOTING) * (overlaps(boxes[best], boxes) > NEIGHBOUR)
        box = np.rint(np.average(boxes, axis=0, weights=votes)).astype(int)
        score = round(float(expit(evidence / 3)), 3)
        found[phrase] = Spot(box.tolist(), _position(frame.depth, camera, box), score) if evidence > 0 else None
    return found


def _crop(rgb: Array, box: Array, size: int) -> Array:
    border = 0.04 * (box[2:] - box[:2]).max()
    x0, y0, x1, y1 = (box + border * np.array([-1, -1, 1, 1])).clip(0).astype(int)
    part = rgb[y0:y1, x0:x1]
    spare = [(max(part.shape) - side) // 2 for side in part.shape[:2]]
    square = np.pad(part, [(spare[0],) * 2, (spare[1],) * 2, (0, 0)], constant_values=GREY)
    method = cv2.INTER_AREA if len(square) > size else cv2.INTER_CUBIC
    return np.asarray(cv2.resize(square, (size, size), interpolation=method))


def _position(depth: Array, camera: CameraSpec, box: Array) -> list[float] | None:
    """On the ray through its middle. Glass and shine leave holes, so it looks further out until it has readings."""
    middle, half = (box[:2] + box[2:]) / 2, (box[2:] - box[:2]) / 2
    for share in (0.5, 1.0, 1.6):
        (x0, y0), (x1, y1) = ((middle + side * share * half).clip(0).astype(int) for side in (-1, 1))
        patch = depth[y0 : y1 + 1, x0 : x1 + 1]
        if np.mean(patch > 0) > 0.15:
            ray = np.linalg.solve(camera.matrix, np.append(middle, 1))
            return list((ray * np.percentile(patch[patch > 0], 40)).round(4).tolist())
    return None
