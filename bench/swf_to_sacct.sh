#!/usr/bin/env bash
# swf_to_sacct.sh TRACE: prints a log in the Standard Workload Format of the Parallel Workloads Archive, which
# may be compressed, as sacct would. Groups become accounts. A job without processors never started.
set -euo pipefail

gzip -dcf "$1" | awk -v OFS='|' '
	BEGIN { print "JobID|Account|User|Partition|State|Submit|Eligible|Start|End|TimelimitRaw|ReqTRES|AllocTRES" }
	/^; *UnixStartTime:/ { origin = $NF }
	/^ *[0-9]/ && $3 >= 0 && ($5 > 0 || $8 > 0) {
		submit = origin + $2
		start = submit + $3
		ran = $5 > 0 && $4 >= 0
		print $1, "group" $13, "user" $12, "partition" ($16 < 0 ? "" : $16), ran ? "COMPLETED" : "CANCELLED", submit, submit,
			ran ? start : "None", start + (ran ? $4 : 0), ($9 > 0 ? int(($9 + 59) / 60) : "UNLIMITED"),
			"cpu=" ($8 > 0 ? $8 : $5), ran ? "cpu=" $5 : ""
	}'
