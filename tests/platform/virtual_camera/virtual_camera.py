"""Imported at the end of picamera2: the least that lets it drive libcamera's virtual camera."""

import mmap
import os
from contextlib import nullcontext
from pathlib import Path

import libcamera
from picamera2 import picamera2, request
from picamera2.allocators.allocator import Allocator

STALL = Path("/srv/camera/stall")
_withheld = []

# It would complain, for each frame, that these buffers are not DMA buffers.
os.environ["LIBCAMERA_LOG_LEVELS"] = "DmaBufAllocator:FATAL"


class MemoryAllocator(Allocator):
    """There is no DMA heap, and the virtual camera wants a plane each for Y, U and V."""

    def __init__(self):
        self.mapped_buffers = {}

    def allocate(self, configuration, _):
        self._buffers = {
            stream.stream: [self._buffer(stream.frame_size) for _ in range(stream.buffer_count)]
            for stream in configuration
        }

    def buffers(self, stream):
        return self._buffers[stream]

    def sync(self, _allocator, buffer, _write):
        return nullcontext(self.mapped_buffers[buffer])

    def _buffer(self, size):
        descriptor = os.memfd_create("frame")
        os.ftruncate(descriptor, size)
        sixth = size // 6
        planes = []
        for offset, length in (0, 4 * sixth), (4 * sixth, sixth), (5 * sixth, sixth):
            planes.append(plane := libcamera.FrameBuffer.Plane())
            plane.fd, plane.offset, plane.length = descriptor, offset, length
        buffer = libcamera.FrameBuffer(planes)
        self.mapped_buffers[buffer] = mmap.mmap(descriptor, size)
        return buffer


def _sensor_modes(_):
    """It has no raw stream to list them from."""
    return [{"format": "SRGGB10", "size": (2304, 1296)}]


def _release(completed, release=request.CompletedRequest.release):
    """A camera that gets no buffer back gives no frame, as when its cable comes loose."""
    if STALL.exists():
        # libcamera's thread still walks a request's buffers after completing it: never free one.
        _withheld.append(completed)
    else:
        release(completed)


picamera2.DmaAllocator = MemoryAllocator
picamera2.Picamera2._get_raw_modes = _sensor_modes
request.CompletedRequest.release = _release
