#!/bin/bash
# Makes the release that holds this script the one that runs. A rollback is the same step.
. "$(dirname "$(realpath "$0")")/common.sh"
# shellcheck source=/dev/null
. $SETTINGS/unit.env
UNITS=/etc/systemd/system

# A power cut leaves the old file or the new one.
put() { install -Dm644 "$1" "$2.new" && sync "$2.new" && mv "$2.new" "$2"; }

cd "$HERE"
put ridgegate.service $UNITS/ridgegate.service
put ridgegate-stick@.service $UNITS/ridgegate-stick@.service
put stick.rules /etc/udev/rules.d/90-ridgegate-stick.rules
put /dev/stdin /etc/systemd/system.conf.d/ridgegate.conf <<<$'[Manager]\nRuntimeWatchdogSec=15'
put /dev/stdin /etc/systemd/journald.conf.d/ridgegate.conf <<<$'[Journal]\nSystemMaxUse=50M'

declare -A kiosk=(
    [ridgegate-browser.service]=$UNITS/ridgegate-browser.service
    [loopback.conf]=$UNITS/ridgegate.service.d/loopback.conf
    [policy.json]=/etc/chromium/policies/managed/ridgegate.json
)
services=(ridgegate.service)
if [[ $RIDGEGATE_MODE == kiosk ]]; then
    for file in "${!kiosk[@]}"; do put "kiosk/$file" "${kiosk[$file]}"; done
    services+=(ridgegate-browser.service)
    systemctl --quiet set-default multi-user.target
elif [[ -f $UNITS/ridgegate-browser.service ]]; then
    systemctl --quiet disable --now ridgegate-browser.service
    rm -f "${kiosk[@]}"
fi

ln -sfn "${HERE%/*}" $CURRENT.new
mv -T $CURRENT.new $CURRENT
ln -sfn $CURRENT/systemd/ridgegate.sh /usr/local/bin/ridgegate
systemctl daemon-reload
systemctl --quiet enable "${services[@]}"
sync
systemctl restart "${services[@]}"
