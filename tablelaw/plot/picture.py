"""The figure that every picture is drawn on, and its colours."""

from io import BytesIO
from typing import Any

from matplotlib.figure import Figure

from tablelaw.runtime.errors import InputError
from tablelaw.runtime.storage import PathLike, as_path, whole_file

# From Okabe and Ito's palette, which stays distinct under the common kinds of colour blindness.
BLUE, ORANGE, GREEN, VERMILION, GREY = "#0072B2", "#E69F00", "#009E73", "#D55E00", "#999999"

_FORMATS = {"png": {}, "svg": {"Date": None}, "pdf": {"CreationDate": None}}


def picture_format(path: PathLike) -> str:
    kind = as_path(path).suffix.lower().lstrip(".")
    if kind not in _FORMATS:
        raise InputError(f"cannot draw {path}: its name must end in .png, .svg or .pdf")
    return kind


class Picture(Figure):
    def save(self, path: PathLike) -> None:
        """Write PNG, SVG or PDF, as the name ends."""
        kind = picture_format(path)
        with whole_file(path) as file:
            self.savefig(file, format=kind, dpi=130, metadata=_FORMATS[kind])

    def _repr_png_(self) -> bytes:
        image = BytesIO()
        self.savefig(image, format="png", dpi=90)
        return image.getvalue()


def new_picture(
    title: str, panels: int = 1, size: tuple[float, float] = (8, 4.5)
) -> tuple[Picture, Any]:
    """A picture and its panels, side by side."""
    picture = Picture(figsize=size, layout="constrained")
    picture.suptitle(title, parse_math=False, wrap=True)
    axes = picture.subplots(1, panels, squeeze=False)[0]
    for panel in axes:
        panel.spines[["top", "right"]].set_visible(False)
    return picture, axes
