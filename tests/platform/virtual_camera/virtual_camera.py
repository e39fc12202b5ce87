"""Imported at the end of picamera2: the least that lets it drive libcamera's virtual camera."""

import os
from pathlib import Path

import libcamera
from picamera2 import picamera2, request
from picamera2.allocators.allocator import Allocator

STALL = Path("/srv/camera/stall")


class MemoryAllocator(Allocator):
    """There is no DMA heap, and the virtual camera wants a plane each for Y, U and V."""

    def allocate(self, configuration, _):
        self._buffers = {
            stream.stream: [_buffer(stream.frame_size) for _ in range(stream.buffer_count)]
            for stream in configuration
        }

    def buffers(self, stream):
        return self._buffers[stream]


def _buffer(size):
    descriptor = os.memfd_create("frame")
    os.ftruncate(descriptor, size)
    sixth = size // 6
    planes = []
    for offset, length in (0, 4 * sixth), (4 * sixth, sixth), (5 * sixth, sixth):
        planes.append(plane := libcamera.FrameBuffer.Plane())
        plane.fd, plane.offset, plane.length = descriptor, offset, length
    return libcamera.FrameBuffer(planes)


def _sensor_modes(camera):
    """It has no raw stream to list them from."""
    return [{"format": "SRGGB10", "size": tuple(camera.camera_properties["PixelArraySize"])}]


def _release(completed, release=request.CompletedRequest.release):
    """A camera that gets no buffer back gives no frame, as when its cable comes loose."""
    if not STALL.exists():
        release(completed)


picamera2.DmaAllocator = MemoryAllocator
picamera2.Picamera2._get_raw_modes = _sensor_modes
request.CompletedRequest.release = _release
