"""picamera2 imports this for its preview on a monitor, which a unit never opens."""

from unittest.mock import Mock

PixelFormats = Mock()
