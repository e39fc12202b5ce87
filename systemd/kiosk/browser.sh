#!/bin/bash
# Shows the kiosk's page, once it is served. It runs inside cage.
set -eu
PATIENCE_S=180
port=$(/opt/ridgegate/current/bin/python -c '
from pathlib import Path
from ridgegate.configuration import load_configuration
print(load_configuration(Path("/etc/ridgegate/ridgegate.toml")).kiosk.port)')
until (: <>"/dev/tcp/127.0.0.1/$port") 2>/dev/null; do sleep 1; done

# Its log would put what the page prints in the journal.
chromium --ozone-platform=wayland --kiosk --incognito --user-data-dir="$HOME/profile" \
    --no-first-run --noerrdialogs --disable-pinch --overscroll-history-navigation=0 \
    --password-store=basic --disable-background-networking --disable-component-update \
    --host-resolver-rules='MAP * ~NOTFOUND, EXCLUDE 127.0.0.1' --ipc-connection-timeout=120 \
    "http://127.0.0.1:$port/" &>/dev/null &

# Chromium never loads a failed page again. A live one stays connected; without one, end, and the
# service starts afresh.
connected=$(printf '0100007F:%04X 01 ' "$port")
SECONDS=0
while kill -0 $! 2>/dev/null && ((SECONDS < PATIENCE_S)); do
    if grep -q "$connected" /proc/net/tcp; then SECONDS=0; fi
    sleep 2
done
kill $! 2>/dev/null
