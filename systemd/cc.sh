#!/bin/bash
# gcc without -m64, which wsq's build passes on every processor and Arm's gcc refuses.
for argument; do
    shift
    [[ $argument == -m64 ]] || set -- "$@" "$argument"
done
exec "${GCC:-gcc}" "$@"
