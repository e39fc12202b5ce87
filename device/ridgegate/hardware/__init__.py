"""Frame sources, displays and the watchdog. Drivers are imported only when they are used."""
