"""Status displays: luma's panels on a Pi; the terminal or a PNG file on a laptop."""

from typing import Any, Protocol

from ridgegate.configuration import DisplayDriver, DisplaySettings
from ridgegate.errors import HardwareError
from ridgegate.hardware.screen import Screen, draw_screen
from ridgegate.text import printable

LCD_SIZE = (240, 240)
LCD_BUS_HZ = 32_000_000  # at luma's default of 8 MHz a frame takes 173 ms


class Display(Protocol):
    def show(self, screen: Screen) -> None:
        """Raises `OSError` if the display fails."""


class NoDisplay:
    def show(self, screen: Screen) -> None:
        """Nobody is there to look."""


class TerminalDisplay:
    def show(self, screen: Screen) -> None:
        print(printable(f"{screen.headline:<10}{' | '.join(screen.lines)}"), flush=True)


class PngDisplay:
    """The LCD's picture, in a file that a viewer never finds half written."""

    def __init__(self, settings: DisplaySettings) -> None:
        self._settings = settings

    def show(self, screen: Screen) -> None:
        file = self._settings.png_file
        draft = file.with_name(f".{file.name}")
        draw_screen(screen, LCD_SIZE, "RGB", self._settings.font_file).save(draft, "PNG")
        draft.replace(file)


class PanelDisplay:
    """Any luma device. luma blanks it when the process ends."""

    def __init__(self, device: Any, settings: DisplaySettings) -> None:
        self._device = device
        self._settings = settings

    def show(self, screen: Screen) -> None:
        image = draw_screen(screen, self._device.size, self._device.mode, self._settings.font_file)
        try:
            self._device.display(image)
        except Exception as error:  # luma and the GPIO libraries under it share no base class
            raise HardwareError(str(error)) from error


def open_display(driver: DisplayDriver, settings: DisplaySettings) -> Display:
    match driver:
        case "none":
            return NoDisplay()
        case "terminal":
            return TerminalDisplay()
        case "png":
            return PngDisplay(settings)
    try:
        return PanelDisplay(_open_panel(driver, settings), settings)
    except Exception as error:
        raise HardwareError(f"the {driver} display does not open: {error}") from error


def _open_panel(driver: DisplayDriver, settings: DisplaySettings) -> Any:
    from luma.core.interface import serial

    if driver == "st7789":
        from luma.lcd.device import st7789

        bus = serial.spi(port=0, device=0, gpio_DC=24, gpio_RST=25, bus_speed_hz=LCD_BUS_HZ)
        return st7789(bus, *LCD_SIZE, rotate=settings.quarter_turns)
    from luma.oled import device

    bus = serial.i2c(port=1, address=settings.i2c_address)
    return getattr(device, driver)(bus, rotate=settings.quarter_turns)
