import secrets
import socket

import pytest

from ridgegate.hardware.watchdog import Watchdog


@pytest.mark.parametrize("abstract", [False, True])
def test_systemd_hears_ready_and_progress(abstract, tmp_path, monkeypatch):
    address = f"@{secrets.token_hex(8)}" if abstract else str(tmp_path / "n")
    monkeypatch.setenv("NOTIFY_SOCKET", address)
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM | socket.SOCK_NONBLOCK) as systemd:
        systemd.bind(address.replace("@", "\0"))
        Watchdog().ready()
        Watchdog().progressed()
        assert [systemd.recv(64), systemd.recv(64)] == [b"READY=1", b"WATCHDOG=1"]
