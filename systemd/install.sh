#!/bin/bash
# Installs or upgrades a unit on 64-bit Raspberry Pi OS, from the source or an offline bundle.
. "$(dirname "$(realpath "$0")")/common.sh"
. "$HERE/packages.sh"
. "$HERE/keys.sh"

USAGE="usage: sudo install.sh [OPTION]...      (an upgrade needs none)
  --mode field|kiosk|headless
  --source camera|FOLDER   where frames come from; at first, the camera
  --config FILE            becomes $SETTINGS/ridgegate.toml
  --key-stick DEVICE       keep the gallery's key on this USB stick, such as /dev/sda1
  --passphrase             or, on a kiosk, behind a passphrase
  --recovery DEVICE        a second stick, for the owner's copy of the key
  --key-id ID              share the key of that ID from the recovery stick; make no new one"

main() {
    read_options "$@"
    check_options
    exec {lock}>/run/ridgegate-install.lock
    flock --nonblock $lock || fail "another installation is running"
    make_scratch
    fetch_packages
    prepare_system
    previous=$(readlink $CURRENT || true)
    release=$(mktemp -d "$RELEASES/$(date -u +%Y%m%d-%H%M%S).XXXX")
    cp -a $SETTINGS "$scratch/settings"
    trap clean_up EXIT
    build_release
    configure
    if [[ $previous ]]; then upgrade; else start_new_unit; fi
}

read_options() {
    RIDGEGATE_MODE='' RIDGEGATE_SOURCE=camera RIDGEGATE_KEY_ID=''
    # shellcheck source=/dev/null
    for file in "$SETTINGS"/{unit,key}.env; do [[ ! -f $file ]] || . "$file"; done
    mode=$RIDGEGATE_MODE source=$RIDGEGATE_SOURCE key_id=$RIDGEGATE_KEY_ID
    config='' stick='' passphrase='' recovery=''
    local options
    options=$(getopt --name ridgegate --options h \
        --long help,mode:,source:,config:,key-stick:,passphrase,recovery:,key-id: -- "$@") ||
        refuse "$USAGE"
    eval "set -- $options"
    while [[ $1 != -- ]]; do
        case $1 in
        -h | --help) echo "$USAGE" && exit ;;
        --passphrase) passphrase=yes && shift && continue ;;
        --mode) mode=$2 ;;
        --source) source=$2 ;;
        --config) config=$2 ;;
        --key-stick) stick=$(realpath -m "$2") ;;
        --recovery) recovery=$(realpath -m "$2") ;;
        --key-id) key_id=$2 ;;
        esac
        shift 2
    done
    (($# == 1)) || refuse "$USAGE"
}

check_options() {
    [[ $mode =~ ^(field|kiosk|headless)$ ]] || refuse "--mode must be field, kiosk or headless"
    [[ $source == camera || ($source == /* && -d $source && $source != *[$'\'\n']*) ]] ||
        refuse "--source must be camera, or a folder's full path without quotes in it"
    [[ -z $config || -f $config ]] || refuse "--config: there is no file $config"
    check_key_options
    ((EUID == 0)) || refuse "run this under sudo"
    [[ $(platform) =~ \ (arm64|amd64)$ ]] || refuse "this needs the 64-bit Raspberry Pi OS"
}

check_key_options() {
    [[ -z $RIDGEGATE_KEY_ID || $key_id == "$RIDGEGATE_KEY_ID" ]] ||
        refuse "this unit's key is $RIDGEGATE_KEY_ID, and a gallery's key is never replaced"
    if [[ -z $stick$passphrase ]]; then
        [[ -z $recovery && $key_id == "$RIDGEGATE_KEY_ID" ]] ||
            refuse "--recovery and --key-id go with --key-stick or --passphrase"
        [[ $mode == headless || $key_id ]] ||
            refuse "this unit needs a key: give --key-stick (a kiosk: or --passphrase), and --recovery"
        [[ $mode == kiosk || ! -f $LOCKED_KEY ]] ||
            refuse "only a kiosk can ask for the passphrase: give --key-stick and --recovery"
        return
    fi
    [[ -z $stick || -z $passphrase ]] || refuse "give --key-stick or --passphrase, not both"
    [[ $stick || $mode == kiosk ]] || refuse "only a kiosk can ask for a passphrase"
    [[ $recovery ]] || refuse "give --recovery: without a second copy, a lost key is a lost gallery"
    check_stick "$recovery"
    [[ $stick ]] || return 0
    check_stick "$stick"
    [[ $(drive_of "$stick") != "$(drive_of "$recovery")" ]] ||
        refuse "--key-stick and --recovery must be two sticks"
}

fetch_packages() {
    local top=${HERE%/*} packages=("${PACKAGES[@]}")
    [[ $mode != kiosk ]] || packages+=("${KIOSK_PACKAGES[@]}")
    if [[ -f $top/pyproject.toml ]]; then
        say "fetching packages"
        apt_online "${packages[@]}" "${BUILD_PACKAGES[@]}"
        wheels=$scratch/wheels
        build_wheels "$wheels"
    else
        say "checking the bundle"
        (cd "$top" && sha256sum --check --quiet SHA256SUMS) ||
            fail "the bundle is damaged or incomplete: copy it again"
        [[ $(<"$top/platform") == "$(platform)" ]] ||
            fail "the bundle is for $(<"$top/platform"), and this unit is $(platform)"
        apt_offline "$top/debs" "${packages[@]}"
        wheels=$top/wheels
    fi
}

prepare_system() {
    systemd-sysusers - <<<'u ridgegate - Ridgegate
        m ridgegate video
        m ridgegate gpio
        m ridgegate i2c
        m ridgegate spi
        u ridgegate-browser - "Ridgegate kiosk browser"
        m ridgegate-browser video
        m ridgegate-browser render'
    install -d $RELEASES $SETTINGS $STICKS
    install -d -m 700 -o ridgegate -g ridgegate $DATA
    raspi-config nonint do_i2c 0
    raspi-config nonint do_spi 0

    # Swap on the card would hold the key and prints. Trixie has rpi-swap, Bookworm dphys-swapfile.
    install -Dm644 /dev/stdin /etc/rpi/swap.conf.d/90-ridgegate.conf <<<$'[Main]\nMechanism=zram'
    if systemctl --quiet is-enabled dphys-swapfile.service 2>/dev/null; then
        systemctl --quiet disable --now dphys-swapfile.service
    fi
}

build_release() {
    say "installing into $release"
    chmod 755 "$release"
    /usr/bin/python3 -m venv --system-site-packages "$release"
    "$release/bin/pip" install --quiet --no-index --no-deps --ignore-installed "$wheels"/*.whl
    cp -r "$HERE" "$release/systemd"
    chmod -R a=rX,u+w "$release/systemd" # a stick keeps no modes
    find "$release/systemd" -name '*.sh' -exec chmod 755 {} +
    sync -f "$release"
}

write_settings() {
    printf '%s\n' "${@:2}" >"$SETTINGS/$1.new"
    sync -f $SETTINGS
    mv "$SETTINGS/$1.new" "$SETTINGS/$1"
}

configure() {
    [[ -f $SETTINGS/key.env ]] || record_key $KEY_IN_RAM ''
    if [[ $config ]]; then
        write_settings ridgegate.toml "$(<"$config")"
    elif [[ ! -f $SETTINGS/ridgegate.toml ]]; then
        # A handheld is of no use without its display and button, so it gets the guide's wiring.
        local wiring=''
        [[ $mode != field ]] || wiring='s/^# (driver|button|lamp|led|buzzer) =/\1 =/'
        write_settings ridgegate.toml "$(sed -E "$wiring" "$HERE/ridgegate.toml")"
    fi
    write_settings unit.env "RIDGEGATE_MODE=$mode" "RIDGEGATE_SOURCE='$source'"
}

# With nothing to go back to, it stays installed, and starts once its faults are mended.
start_new_unit() {
    local healthy=yes
    [[ -z $recovery ]] || set_up_key "$release/bin/ridgegate" "$recovery" "$stick" "$key_id"
    "$release/systemd/ridgegate.sh" doctor || healthy=''
    "$release/systemd/activate.sh" || healthy=''
    [[ $healthy ]] || fail "installed, but not working: mend the above, then: sudo ridgegate doctor"
    say "installed. Reboot once, to keep swap off the card."
}

# The new release is examined before it is switched to, so that a power cut leaves one that works.
upgrade() {
    unproven=yes
    systemctl stop ridgegate.service
    "$release/systemd/ridgegate.sh" doctor || fail "doctor found a fault"
    "$release/systemd/activate.sh" || fail "the service does not start: journalctl -u ridgegate"
    if [[ $recovery ]]; then # last, since a rollback does not move a key back
        set_up_key "$release/bin/ridgegate" "$recovery" "$stick" "$key_id"
        systemctl restart --no-block ridgegate.service
    fi
    unproven=''
    find $RELEASES -mindepth 1 -maxdepth 1 ! -path "$release" ! -path "$previous" -exec rm -rf {} +
    say "upgraded"
}

# However the script ends: by a fault, Ctrl-C or a dropped connection.
clean_up() {
    trap '' HUP INT PIPE
    set +e
    if [[ ${unproven-} ]]; then
        for file in unit.env ridgegate.toml; do
            write_settings $file "$(<"$scratch/settings/$file")"
        done
        "$previous/systemd/activate.sh"
        say "rolled back to $previous"
    fi
    [[ $(readlink $CURRENT) == "$release" ]] || rm -rf "$release"
    rm -rf "$scratch"
}

main "$@"
