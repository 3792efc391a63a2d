#!/usr/bin/env bash
# big_export.sh FORMAT ROWS: prints a made-up export of about that many rows, for measuring how a
# load grows. Without arguments, lists the formats whose size has no natural bound.
set -euo pipefail

if [ $# = 0 ]; then
	echo sacct sacct-json assoc assoc-json dump qos qos-json sshare sshare-json squeue squeue-json sprio sinfo
	exit
fi

awk -v format="$1" -v rows="$2" '
function json(array) { if (format ~ /json/) printf "%s", i == 0 ? array "[\n" : ","; return format ~ /json/ }
function header(names) { if (i == 0) print names }

# Departments of 100 labs of nine users, whose names are not in order.
function association() {
	user = parent = ""
	if (i == 0) { account = "root"; indent = "" }
	else if (i % 1001 == 1) { account = department = "dept" i; parent = "root"; indent = " " }
	else if ((i - 1) % 1001 % 10 == 1) { account = "lab" i * 7919 % 10000019; parent = department; indent = "  " }
	else { user = "user" i * 7919 % 10000019; indent = "   " }
}

function job() {
	if (json("{\"jobs\": "))
		printf "{\"job_id\": %d, \"account\": \"lab%d\", \"user\": \"user%d\", \"time\": {\"submission\": %d, \"start\": %d, \"end\": %d}, \"tres\": {\"allocated\": [{\"type\": \"cpu\", \"count\": 4}]}}\n", i + 1, i % 50, i % 500, at, at, at + 600
	else {
		header("JobID|Account|User|Submit|Start|End|AllocTRES")
		printf "%d|lab%d|user%d|%d|%d|%d|cpu=4\n", i + 1, i % 50, i % 500, at, at, at + 600
	}
}

function tree() {
	association()
	if (json("{\"associations\": "))
		printf "{\"account\": \"%s\", \"user\": \"%s\", \"parent_account\": \"%s\", \"shares_raw\": %d, \"qos\": [\"normal\"]}\n", account, user, parent, i % 9 + 1
	else if (format == "assoc") {
		header("Account|User|Partition|ParentName|Share|GrpTRESMins|QOS")
		printf "%s|%s||%s|%d|cpu=%d|normal\n", account, user, parent, i % 9 + 1, i
	} else if (i == 0)
		print "Cluster - big"
	else
		printf "Parent - %s\n%s:Fairshare=%d\n", user ? account : parent, user ? "User - " user : "Account - " account, i % 9 + 1
}

function share() {
	association()
	if (json("{\"shares\": {\"shares\": "))
		printf "{\"name\": \"%s\", \"parent\": \"%s\", \"type\": [\"%s\"], \"shares\": 1, \"usage\": %d, \"tres\": {\"usage\": [{\"name\": \"cpu\", \"value\": %d}]}}\n", user ? user : account, user ? account : parent, user ? "USER" : "ASSOCIATION", i, i
	else {
		header("Account|User|Partition|RawShares|RawUsage|FairShare|GrpTRESRaw")
		printf "%s%s|%s||1|%d|0.5|cpu=%d,mem=%d,energy=0,node=1,billing=%d\n", indent, account, user, i, i, i, i
	}
}

function qos() {
	if (json("{\"qos\": "))
		printf "{\"name\": \"qos%d\", \"priority\": %d, \"usage_factor\": 1}\n", i, i
	else {
		header("Name|Priority|UsageFactor|GrpTRES")
		printf "qos%d|%d|1.000000|cpu=%d\n", i, i, i
	}
}

function queued() {
	if (json("{\"jobs\": "))
		printf "{\"job_id\": %d, \"account\": \"lab%d\", \"user_name\": \"user%d\", \"job_state\": [\"PENDING\"], \"submit_time\": %d, \"tres_req_str\": \"cpu=4\"}\n", i + 1, i % 50, i % 500, at
	else {
		header("JOBID|ACCOUNT|USER|STATE|REASON|SUBMIT_TIME|TRES_ALLOC")
		printf "%d|lab%d|user%d|PENDING|Priority|%d|cpu=4\n", i + 1, i % 50, i % 500, at
	}
}

BEGIN {
	for (i = 0; i < rows; i++) {
		at = 1760000000 + i
		if (format ~ /^sacct/) job()
		else if (format ~ /^assoc|^dump/) tree()
		else if (format ~ /^sshare/) share()
		else if (format ~ /^qos/) qos()
		else if (format ~ /^squeue/) queued()
		else if (format == "sprio") { header("JOBID|PARTITION|PRIORITY|AGE|FAIRSHARE"); printf "%d|cpu|%d|%d|0\n", i + 1, i, i }
		else if (format == "sinfo") printf "node%d 64\n", i
		else exit 2
	}
	if (format ~ /json/) print format == "sshare-json" ? "]}}" : "]}"
}'
