#!/usr/bin/env bash
# cache_precompiled.sh ccache COMPILER ARGUMENTS...
#
# Lets build folders share objects. g++ never writes the same precompiled header twice, so ccache is
# given a checksum of the headers in it.
set -euo pipefail
export CCACHE_SLOPPINESS=pch_defines,time_macros CCACHE_PCH_EXTSUM=1

output='' previous=''
for argument; do
  [ "$previous" != -o ] || output=$argument
  previous=$argument
done
[ "${output%.gch}" != "$output" ] || exec "$@"

rm -f "$output" "$output.sum" # ccache would take the old one for an input.
"$@"
sed 's/\\$//; 1s/^[^:]*://' "$output.d" | xargs cat | sha256sum >"$output.sum"
