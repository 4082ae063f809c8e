# shellcheck shell=bash
# What app-coverage and app-hunt share. They set `coord`.

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
# shellcheck disable=SC2034
read -ra seeds <<< "${SEEDS:-1 2 3}"

# Every third app in alphabetical order. The strategies were not run on these while they were tuned.
held_out=${HELD_OUT:-aphotomanager cowsay newsblur opentasks timetracker urlcheck}

# part CASE: prints `held-out` or `tuning`.
part() {
    if [[ " $held_out " = *" ${1%-*} "* ]]; then echo held-out; else echo tuning; fi
}

# campaign KIND FLAGS...: leaves its JSON in $work/out, its log in $work/log and its CPU seconds in $cpu.
campaign() {
    rm -rf "$work/store"
    DROVER_LOG=drover_app=debug /usr/bin/time -q -o "$work/time" -f '%U %S' \
        "${coord:?}" run "$@" --jobs 1 --no-triage --json --store "$work/store" > "$work/out" 2> "$work/log" || true
    [ -s "$work/out" ] || echo '{"findings": [], "tests": 0}' > "$work/out"
    # shellcheck disable=SC2034
    cpu=$(awk '{ print $1 + $2 }' "$work/time")
}

# Conversion happens once for an APK, and is not measured.
warm_up() {
    campaign explore --apk "$1" --events 1
}

# For jq.
# shellcheck disable=SC2034
median='def median: sort | if length == 0 then null else (.[(length - 1) / 2 | floor] + .[length / 2 | floor]) / 2 end;
    def tidy: if . then . * 100 | round / 100 else "-" end;'
