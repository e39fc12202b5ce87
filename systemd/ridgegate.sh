#!/bin/bash
# `ridgegate` on a unit. Under sudo it acts as the service: its user, data, settings and key.
. "$(dirname "$(realpath "$0")")/common.sh"
program=${HERE%/*}/bin/ridgegate
((EUID == 0)) || exec "$program" "$@"

set -a
# shellcheck source=/dev/null
. $SETTINGS/unit.env && . $SETTINGS/key.env
# shellcheck disable=SC2034
RIDGEGATE_DATA=$DATA RIDGEGATE_CONFIG=$SETTINGS/ridgegate.toml GPIOZERO_PIN_FACTORY=lgpio
set +a

if [[ ${1-} == doctor || ${1-} == calibrate ]]; then
    # One process at a time can hold the camera. A service that keeps failing is "activating".
    if [[ $(systemctl is-active ridgegate.service) == activ* ]]; then
        trap 'systemctl start --no-block ridgegate.service' EXIT
        systemctl stop ridgegate.service
    fi
    # lgpio makes a pipe in the working directory.
    runuser -u ridgegate -- test -w . || cd /dev/shm
fi
umask 077
TMPDIR=/dev/shm runuser -u ridgegate -- "$program" "$@"
