#!/usr/bin/env bash
# Stands in for the Slurm command whose name it is linked to. It prints a file of the folder $MOCK,
# after running NAME.before there if that exists, and logs its arguments in "calls".
set -euo pipefail

name=${0##*/}
case "$name $*" in
'scontrol '*config) name=config ;;
'scontrol '*partition) name=partitions ;;
'scontrol '*node) name=nodes ;;
'sacctmgr '*withcoord*) name=coordinators ;;
'sacctmgr '*'show cluster'*) name=totals ;;
'sacctmgr '*reservation*) name=reservations ;;
'sacctmgr '*event*) name=events ;;
'sacctmgr '*assoc*) name=assoc ;;
'sacctmgr '*qos*) name=qos ;;
esac
echo "${0##*/} $*" >>"$MOCK/calls"

from=0 until=9999999999 ids=
if [ "$name" = sacct ]; then
	while [ $# -gt 0 ]; do
		case $1 in
		-S) from=$(date -d "$2" +%s) ;;
		-E) until=$(date -d "$2" +%s) ;;
		-j) ids=,$2, ;;
		esac
		shift
	done
fi
# shellcheck source=/dev/null
[ ! -f "$MOCK/$name.before" ] || . "$MOCK/$name.before"
[ "$name" = sacct ] || exec cat "$MOCK/$name"

# As sacct does, print the runs that overlap the window, and count an open one's Elapsed up to now.
awk -F'|' -v OFS='|' -v from="$from" -v until="$until" -v ids="$ids" -v now="$EPOCHSECONDS" '
	NR > 1 && $9 == "Unknown" { $10 = now - $8 }
	NR == 1 || ($7 <= until && ($9 == "Unknown" || $9 >= from) && (ids == "" || index(ids, "," $1 ",")))
' "$MOCK/sacct"
