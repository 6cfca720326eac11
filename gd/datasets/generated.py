"""Made-up data. Each maker takes a size, a noise level and a random generator."""

import numpy as np
import pandas as pd
from numpy.random import Generator

from gd.arrays import Array

LECTURE_HEIGHTS = [3, 4, 5, 5, 2, 4, 7, 8, 11, 8, 12, 11, 13, 13, 16, 17, 18, 17, 19, 21]


def twenty_points(size: int, noise: float, random: Generator) -> pd.DataFrame:
    return pd.DataFrame({"x": np.arange(1, 21), "y": LECTURE_HEIGHTS})


def hundred_and_one_points(size: int, noise: float, random: Generator) -> pd.DataFrame:
    x = np.arange(101)
    return pd.DataFrame({"x": x, "y": 3 * x + random.integers(-10, 21, len(x))})


def line(size: int, noise: float, random: Generator) -> pd.DataFrame:
    x = random.uniform(0, 10, size)
    return pd.DataFrame({"x": x, "y": 2 * x + 3 + random.normal(0, 4 * noise, size)})


def outliers(size: int, noise: float, random: Generator) -> pd.DataFrame:
    table = line(size, noise, random)
    wild = table["x"].nlargest(size // 4).index[::3]
    table.loc[wild, "y"] -= random.uniform(15, 25, len(wild))
    return table


def wave(size: int, noise: float, random: Generator) -> pd.DataFrame:
    x = random.uniform(-5, 5, size)
    return pd.DataFrame({"x": x, "y": np.sin(1.3 * x) + random.normal(0, noise / 2, size)})


def plane(size: int, noise: float, random: Generator) -> pd.DataFrame:
    x1, x2 = random.uniform(-5, 5, (2, size))
    return pd.DataFrame({"x₁": x1, "x₂": x2, "y": x1 + x2 + random.normal(0, 2 * noise, size)})


def hills(size: int, noise: float, random: Generator) -> pd.DataFrame:
    x1, x2 = random.uniform(-5, 5, (2, size))
    y = np.cos(0.8 * x1) * np.sin(0.6 * x2) + random.normal(0, noise / 4, size)
    return pd.DataFrame({"x₁": x1, "x₂": x2, "y": y})


def _classes(points: Array, labels: Array, noise: float, random: Generator) -> pd.DataFrame:
    x1, x2 = points + random.normal(0, noise, points.shape)
    return pd.DataFrame({"x₁": x1, "x₂": x2, "class": np.array(list("ABC"))[labels]})


def _polar(radius: Array | float, angle: Array) -> Array:
    return radius * np.array([np.cos(angle), np.sin(angle)])


def blobs(size: int, noise: float, random: Generator, classes: int = 2) -> pd.DataFrame:
    labels = np.arange(size) % classes
    centres = _polar(3, np.pi / 4 + 2 * np.pi * labels / classes)
    return _classes(centres, labels, 0.5 + 2 * noise, random)


def three_blobs(size: int, noise: float, random: Generator) -> pd.DataFrame:
    return blobs(size, noise, random, classes=3)


def rare_class(size: int, noise: float, random: Generator) -> pd.DataFrame:
    """Two rows in 25 are of class B, which leans to one side of A but lies mostly within it."""
    labels = (np.arange(size) % 25 < 2).astype(int)
    return _classes(_polar(1.8 * labels - 0.3, np.full(size, np.pi / 4)), labels, 1 + noise, random)


def _corners(size: int) -> tuple[Array, Array]:
    signs = np.array([[-1, -1, 1, 1], [-1, 1, -1, 1]])[:, np.arange(size) % 4]
    return signs, (signs[0] != signs[1]).astype(int)


def xor(size: int, noise: float, random: Generator) -> pd.DataFrame:
    signs, labels = _corners(size)
    return _classes(signs * random.uniform(0.6, 5, signs.shape), labels, noise, random)


def xor_corners(size: int, noise: float, random: Generator) -> pd.DataFrame:
    return _classes(*_corners(4), 0, random)


def circles(size: int, noise: float, random: Generator) -> pd.DataFrame:
    labels = np.arange(size) % 2
    radius = np.where(labels, random.uniform(3.5, 5, size), 2 * np.sqrt(random.random(size)))
    return _classes(_polar(radius, random.uniform(0, 2 * np.pi, size)), labels, noise, random)


def moons(size: int, noise: float, random: Generator) -> pd.DataFrame:
    labels = np.arange(size) % 2
    upper = _polar(3, random.uniform(0, np.pi, size)) - [[1.5], [0.75]]
    return _classes(upper * (1 - 2 * labels), labels, noise, random)


def spirals(size: int, noise: float, random: Generator) -> pd.DataFrame:
    labels = np.arange(size) % 2
    along = np.sqrt(random.uniform(0.01, 1, size))  # the root spreads points evenly on an arm
    return _classes(_polar(5 * along, np.pi * (3.5 * along + labels)), labels, noise, random)


def flip_labels(labels: pd.Series, share: float, random: Generator) -> Array:
    """Give this share of the rows a wrong class."""
    codes, names = pd.factorize(labels)
    wrong = random.choice(len(codes), round(share * len(codes)), replace=False)
    codes[wrong] += random.integers(1, len(names), len(wrong))
    return np.asarray(names)[codes % len(names)]
