"""Writes frames as they come, so that memory does not grow with a film's length."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from typing import TYPE_CHECKING, BinaryIO

import numpy as np
from PySide6.QtGui import QImage

from core.arrays import Array

if TYPE_CHECKING:
    from PIL.Image import Image

FRAME_RATES = {".mp4": 30, ".gif": 20}
# Players guess the colours of an untagged film from its size. These are H.264's codes for BT.709.
_COLOUR_TAGS = {"colorspace": 1, "color_primaries": 1, "color_trc": 1, "color_range": 1}


def _bgra(frame: QImage) -> Array:
    return np.frombuffer(frame.constBits(), np.uint8).reshape(frame.height(), frame.width(), 4)


def write_mp4(stream: BinaryIO, frames: Iterator[QImage]) -> None:
    """Each frame is encoded on another thread while the next is drawn."""
    import av

    rate = FRAME_RATES[".mp4"]
    with av.open(stream, "w", format="mp4") as container, ThreadPoolExecutor(1) as encoder:
        video = container.add_stream("libx264", rate, {"crf": "18", "preset": "veryfast"})
        video.pix_fmt = "yuv420p"
        for tag, code in _COLOUR_TAGS.items():
            setattr(video.codec_context, tag, code)

        def encode(index: int, frame: QImage) -> None:
            # H.264 as players know it needs even sides.
            margins = (0, frame.height() % 2), (0, frame.width() % 2), (0, 0)
            pixels = np.pad(_bgra(frame), margins, "edge")
            if not index:
                video.height, video.width = pixels.shape[:2]
            picture = av.VideoFrame.from_numpy_buffer(pixels, "bgra").reformat(
                format="yuv420p", dst_colorspace="ITU709", dst_color_range="MPEG"
            )
            picture.pts, picture.time_base = index, Fraction(1, rate)
            container.mux(video.encode(picture))

        pending = encoder.submit(encode, 0, next(frames))
        for index, frame in enumerate(frames, 1):
            pending.result()
            pending = encoder.submit(encode, index, frame)
        pending.result()
        container.mux(video.encode())


def _with_palette(pixels: Array, wanted: Array) -> "Image":
    """The wanted pixels in 255 colours, and the others in the last one, which is transparent."""
    from PIL import Image

    indices, palette = np.full(wanted.shape, 255, np.uint8), list[int]()
    if count := np.count_nonzero(wanted):
        # Other methods favour the landscape's many greys, and lose the runs' few strong pixels.
        # A few rounds of k-means then take the false tints out of those greys.
        settled = 1 + count // 200  # pixels that may still change colour
        row = Image.fromarray(pixels[wanted][None])
        row = row.quantize(255, Image.Quantize.MAXCOVERAGE, kmeans=int(settled))
        indices[wanted], palette = np.asarray(row)[0], row.getpalette() or []
    indexed = Image.fromarray(indices)
    indexed.putpalette(palette + [0] * (768 - len(palette)))
    return indexed


def write_gif(stream: BinaryIO, frames: Iterator[QImage]) -> None:
    """Each frame holds only the pixels that changed, with a palette of their own."""
    from PIL import GifImagePlugin, Image, ImageChops

    previous = None
    for frame in frames:
        size = frame.width(), frame.height()
        image = Image.frombytes("RGB", size, frame.constBits(), "raw", "BGRX")
        box = (
            (ImageChops.difference(image, previous).getbbox() or (0, 0, 1, 1))
            if previous
            else (0, 0, *image.size)
        )
        part = np.asarray(image.crop(box))
        changed = np.ones(part.shape[:2], bool)
        if previous:
            changed = (part != np.asarray(previous.crop(box))).any(-1)
        indexed = _with_palette(part, changed)
        if not previous:
            stream.writelines(
                GifImagePlugin.getheader(indexed.copy(), info={"loop": 0, "optimize": False})[0]
            )
        delay = 1000 // FRAME_RATES[".gif"]
        stream.writelines(
            GifImagePlugin.getdata(
                indexed,
                box[:2],
                duration=delay,
                transparency=255,
                disposal=1,
                include_color_table=True,
            )
        )
        previous = image
    stream.write(b";")
