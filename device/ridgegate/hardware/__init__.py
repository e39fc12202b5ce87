"""Frame sources, displays, pins and the watchdog. Drivers are imported only when they are used."""
