"""Status displays: luma's panels on a Pi; the terminal or a PNG file on a laptop."""

from pathlib import Path
from typing import Any, Protocol

from PIL import Image

from ridgegate.configuration import DisplayDriver, DisplaySettings
from ridgegate.errors import HardwareError
from ridgegate.hardware.screen import Screen, draw_screen
from ridgegate.text import printable

LCD_SIZE = (240, 240)
LCD_BUS_HZ = 32_000_000  # at luma's default of 8 MHz a frame takes 173 ms


class Display(Protocol):
    def show(self, screen: Screen, turn: int = 0) -> None:
        """`turn` counts through a long screen's pages. Raises `OSError` if the display fails."""


class NoDisplay:
    def show(self, screen: Screen, turn: int = 0) -> None:
        """Nobody is there to look."""


class TerminalDisplay:
    def show(self, screen: Screen, turn: int = 0) -> None:
        print(printable(f"{screen.headline:<10}{' | '.join(screen.lines)}"), flush=True)


class PanelDisplay:
    """Any luma device, or a `PngFile`."""

    def __init__(self, device: Any, settings: DisplaySettings) -> None:
        self._device = device
        self._settings = settings
        self._shown: tuple[Screen, int] | None = None

    def show(self, screen: Screen, turn: int = 0) -> None:
        pages = draw_screen(screen, self._device.size, self._device.mode, self._settings.font_file)
        page = turn % len(pages)
        if (screen, page) != self._shown:
            try:
                self._device.display(pages[page])
            except Exception as error:  # luma and the GPIO libraries under it share no base class
                raise HardwareError(str(error)) from error
            self._shown = screen, page


class PngFile:
    """The LCD's picture, in a file that a viewer never finds half written."""

    size, mode = LCD_SIZE, "RGB"

    def __init__(self, path: Path) -> None:
        self._path = path

    def display(self, image: Image.Image) -> None:
        draft = self._path.with_name(f".{self._path.name}")
        image.save(draft, "PNG")
        draft.replace(self._path)


def open_display(driver: DisplayDriver, settings: DisplaySettings) -> Display:
    match driver:
        case "none":
            return NoDisplay()
        case "terminal":
            return TerminalDisplay()
        case "png":
            return PanelDisplay(PngFile(settings.png_file), settings)
    try:
        panel = _open_panel(driver, settings)
    except Exception as error:
        raise HardwareError(f"the {driver} display does not open: {error}") from error
    panel.persist = True  # or luma would blank the reason why the run ended
    return PanelDisplay(panel, settings)


def _open_panel(driver: DisplayDriver, settings: DisplaySettings) -> Any:
    from luma.core.interface import serial

    if driver == "st7789":
        from luma.lcd.device import st7789

        bus = serial.spi(port=0, device=0, gpio_DC=24, gpio_RST=25, bus_speed_hz=LCD_BUS_HZ)
        return st7789(bus, *LCD_SIZE, rotate=settings.quarter_turns)
    from luma.oled import device

    bus = serial.i2c(port=1, address=settings.i2c_address)
    return getattr(device, driver)(bus, rotate=settings.quarter_turns)
