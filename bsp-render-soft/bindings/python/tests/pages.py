"""Figures, and their pixels as each back end's usual readers draw them."""

import io

import bsp3d.matplotlib
import numpy as np
import pypdfium2
import resvg_py
from matplotlib.figure import Figure
from PIL import Image

DPI = 100
FORMATS = ["png", "svg", "pdf"]


def new_axes(exact, **options):
    ax = Figure(figsize=(5, 5), dpi=DPI).add_axes((0, 0, 1, 1), projection="3d", **options)
    if exact:
        bsp3d.matplotlib.exact(ax)
    return ax


def saved(figure, format, **options):
    file = io.BytesIO()
    figure.savefig(file, format=format, dpi=DPI, **options)
    return file.getvalue()


def decoded(data, format, width):
    if format == "svg":
        data = bytes(resvg_py.svg_to_bytes(svg_string=data.decode(), dpi=DPI, width=width))
    if format == "pdf":
        page = pypdfium2.PdfDocument(data)[0]
        image = page.render(scale=(width - 1e-3) / page.get_width()).to_pil()
    else:
        image = Image.open(io.BytesIO(data))
    return np.asarray(image.convert("RGB")).astype(int)


def pixels(figure, format="png"):
    return decoded(saved(figure, format), format, round(figure.get_figwidth() * DPI))


def difference(first, second):
    return np.abs(first - second).max(axis=-1)


def neighborhoods(image):
    """The image, and its eight copies that are moved by a pixel."""
    padded, (height, width) = np.pad(image, ((1, 1), (1, 1), (0, 0)), mode="edge"), image.shape[:2]
    return np.array(
        [padded[y : y + height, x : x + width] for y, x in np.ndindex(3, 3)], np.float32
    )


def local_range(image):
    """How much each pixel and its eight neighbours differ."""
    return np.ptp(neighborhoods(image), axis=0).max(axis=-1)
