#!/usr/bin/env bash
# fairshare sync, with files that stand in for Slurm's commands. test/slurm has the real ones.
# shellcheck disable=SC2016  # the mock expands what the .before files hold
. test/lib.sh

export MOCK=$scratch/slurm TZ=Europe/Lisbon
mkdir "$MOCK" "$scratch/bin"
for command in sacct sacctmgr scontrol sdiag sprio squeue sshare; do
	ln -s "$PWD/test/cli/mock_slurm.sh" "$scratch/bin/$command"
done
PATH=$scratch/bin:$PATH
now=$EPOCHSECONDS hour=3600 day=86400

configure() {
	printf '%s\n' "Configuration data as of $now" "ClusterName = $1" "BOOT_TIME = $((now - 30 * day))" \
		"PriorityType = ${2:-priority/multifactor}" 'PriorityDecayHalfLife = 7-00:00:00' >"$MOCK/config"
	printf '%s\n' 'Cluster|Account|User|ParentName|Share' "$1|root|||1" "$1|arts||root|1" \
		"$1|arts|ana||1" "$1|arts|bo||1" >"$MOCK/assoc"
	echo 'JobID|JobIDRaw|Cluster|Account|User|Partition|Submit|Start|End|ElapsedRaw|AllocTRES' >"$MOCK/sacct"
	printf '%s\n' 'Cluster|TRES' "$1|cpu=12,node=2" >"$MOCK/totals"
	cluster=$1
}

# job ID USER SECONDS_AGO [SECONDS]: adds a run, or replaces it. Without a length it is open.
job() {
	local start=$((now - $3))
	sed -i "/^$1|.*|$start|$start|/d" "$MOCK/sacct"
	echo "$1|$1|$cluster|arts|$2|cpu|$start|$start|$([ $# = 4 ] && echo $((start + $4)) || echo Unknown)|${4:-0}|cpu=2" >>"$MOCK/sacct"
}

queue() {
	local id
	echo 'JOBID|ACCOUNT|USER|PARTITION|STATE|REASON|SUBMIT_TIME|' >"$MOCK/squeue"
	for id; do echo "$id|arts|ana|cpu|RUNNING|None|$now|" >>"$MOCK/squeue"; done
}

run_sync() {
	: >"$MOCK/calls"
	run fairshare sync "$@"
	rm -f "$MOCK"/*.before
}

jobs_where() { sql "SELECT string_agg(job_id, ' ' ORDER BY job_id) FROM fairshare.job WHERE cluster = '$cluster' AND $1"; }
window_starts() { sed -n 's/^sacct .* -S \([^ ]*\).*/\1Z/p' "$MOCK/calls" | date -f - +%s; }
watermark() { sql "SELECT extract(epoch FROM through)::bigint FROM fairshare.sync_state WHERE cluster = '$cluster'"; }
policy_rows() {
	sql 'SELECT (SELECT count(*) FROM fairshare.association), (SELECT count(*) FROM fairshare.setting),
	            (SELECT count(*) FROM fairshare.partition), (SELECT count(*) FROM fairshare.qos),
	            (SELECT count(*) FROM fairshare.balance), (SELECT count(*) FROM fairshare.node)'
}

configure alpha
printf '%s\n' 'PartitionName=cpu' '   MaxTime=UNLIMITED TRES=cpu=8,node=1' >"$MOCK/partitions"
printf '%s\n' 'Name|Priority|UsageFactor' 'normal|0|1.000000' >"$MOCK/qos"
printf '%s\n' 'Account|User|RawShares|RawUsage' 'root|||0' ' arts||1|0' '  arts|ana|1|0' '  arts|bo|1|0' >"$MOCK/sshare"
echo 'NodeName=n1 CPUTot=8 Weight=1' >"$MOCK/nodes"
printf '%s\n' 'Account|Coord Accounts' 'arts|bo' >"$MOCK/coordinators"
printf '%s\n' 'Name|TimeStart|TimeEnd|NodeName' "maint|$((now + day))|$((now + 2 * day))|n1" >"$MOCK/reservations"
printf '%s\n' 'NodeName|TimeStart|TimeEnd|State' "n1|$((now - day))|Unknown|DOWN" >"$MOCK/events"
echo 'DBD Agent queue size: 0' >"$MOCK/sdiag"
: >"$MOCK/sprio"
job 1 ana $((19 * day)) $hour
job 2 bo $((2 * day)) $hour
job 3 ana $((5 * hour))
job 4 bo $((6 * hour))
queue 3 4

since=$((now - 20 * day))
echo "[ \$from -lt $((now - 15 * day)) ] || { echo 'sacct: error: no route' >&2; exit 1; }" >"$MOCK/sacct.before"
run_sync --since $since
is "$status" 2 'a backfill that breaks off fails'
like "$err" 'sacct.*exit status 1.*no route' '... with what the command said'
is "$(jobs_where true)" 1 '... and keeps the windows that it finished'
reached=$(watermark)
run_sync --since $since
is "$status|$err" '0|' 'the same command again succeeds'
is "$(window_starts | head -1)" $((reached - hour)) '... from an hour before where it stopped'
ok '... in several windows' test "$(window_starts | wc -l)" -ge 3
is "$(jobs_where true)" '1 2 3 4' '... and has every job'
is "$(sql "SELECT n.name, r.name, o.state, c.user_name FROM fairshare.node n, fairshare.reservation r, fairshare.node_outage o, fairshare.coordinator c")" \
	'n1|maint|DOWN|bo' '... and the nodes, their downtime and the coordinators'
is "$(sql "SELECT value FROM fairshare.setting WHERE name = 'ClusterCPUs'")" 12 "... and the controller's count of CPUs, with those of hidden nodes"
is "$(grep -E '^(sacct|squeue|sprio|scontrol) ' "$MOCK/calls" | grep -v -e --local)" 'scontrol show config' \
	'no command lists the jobs or nodes of the other clusters of a federation'
unlike "$(grep ^sprio "$MOCK/calls")" '%n' 'sprio is not asked for what old releases cannot print'
echo 'SLURM_VERSION = 24.11.5' >>"$MOCK/config"
run_sync
like "$(grep ^sprio "$MOCK/calls")" '%n$' '... but new ones are asked for the QOS of each row'
is "$(sql 'SELECT time_zone FROM fairshare.cluster')" Europe/Lisbon "a new cluster gets this machine's zone"
is "$(sql "SELECT count(*) FROM fairshare.standing WHERE raw_usage > 0 AND user_name IS NOT NULL")" 2 'the standing has the usage'

rows=$(policy_rows)
echo '[ "$SLURM_TIME_FORMAT${SQUEUE_USERS:-}" = %s ] || exit 1' >"$MOCK/squeue.before"
TZ=Asia/Tokyo SQUEUE_USERS=me SLURM_TIME_FORMAT=relative run_sync --quiet
is "$status|$out|$err" '0||' "a quiet sync prints nothing, and ignores the caller's Slurm variables"
is "$(policy_rows)" "$rows" 'an unchanged tree and policy add no rows'
is "$(window_starts | wc -l)" 1 'a routine sync needs one window'
is "$(sql 'SELECT time_zone FROM fairshare.cluster')" Europe/Lisbon 'the stored zone stays'

sql "UPDATE fairshare.job SET last_seen = last_seen - interval '5 min'"
job 3 ana $((5 * hour)) $hour
queue
run_sync
is "$(jobs_where 'end_time IS NULL')" 4 'an open run that ended before the window is fetched by its id'
is "$(jobs_where lost)" 4 'an open run that the controller does not know is lost'
like "$err" 'no longer knows: 1' '... with a warning'
queue 4
run_sync
is "$(jobs_where lost)" '' '... until the controller has it again'

queue
echo 'exit 0' >"$MOCK/squeue.before"
run_sync
is "$status|$(jobs_where lost)" '2|' 'an squeue that prints nothing is a failure, and proves nothing'
queue 4

job 5 ana 60 30
echo 'exit 0' >"$MOCK/assoc.before"
echo 'head -1 "$MOCK/qos"; exit 0' >"$MOCK/qos.before"
echo 'echo PartitionName=other; exit 1' >"$MOCK/partitions.before"
run_sync
is "$status|$(policy_rows)" "2|$rows" 'empty and failed commands leave the tree and policy'
is "$(jobs_where "job_id = '5'")" 5 '... while the jobs still load'

sql "UPDATE fairshare.sync_state SET through = to_timestamp($((now - 3 * hour)))"
echo 'head -1 "$MOCK/sacct"; echo "sacct: error: slurmdbd: Connection refused" >&2; exit 0' >"$MOCK/sacct.before"
run_sync
is "$status|$(watermark)" "2|$((now - 3 * hour))" 'an error from slurmdbd holds the watermark, whatever the exit status'
echo 'echo "DBD Agent queue size: 900"; exit 0' >"$MOCK/sdiag.before"
run_sync
is "$status|$(watermark)" "0|$((now - 3 * hour))" 'so does a controller that has records left to send'

echo 'exec sleep 600' >"$MOCK/config.before"
run_sync --timeout 1
like "$status|$err" '^2.*scontrol show config did not finish in 1 s' 'a command that hangs is ended'
run env PATH=/nonexistent "$(command -v fairshare)" sync
like "$status|$err" '^2.*could not run scontrol.*PATH' 'a missing command is named'
run_sync --since 2999-01-01
like "$status|$err" '^2.*cannot fetch jobs since 2999' 'a start in the future is refused'

mkfifo "$scratch/gate"
echo "rm \"\$MOCK/nodes.before\"; read -r <'$scratch/gate'" >"$MOCK/nodes.before"
fairshare sync --quiet &
exec 3>"$scratch/gate"
run_sync
like "$status|$err" '^2.*another sync of cluster "alpha" is running' 'two syncs do not overlap'
echo >&3
ok '... and the first finishes' wait $!

role=syncer_$$
sql "CREATE ROLE $role LOGIN; SELECT fairshare_grant('$role', 'load')" >/dev/null
on_exit sql "DROP OWNED BY $role; DROP ROLE $role"
reached=$(watermark)
configure beta priority/basic
job 1 bo $((2 * hour)) $hour
echo 'exit 1' | tee "$MOCK/sshare.before" >"$MOCK/sprio.before"
run_sync -U "$role" --cluster beta --steps --since $((now - day))
is "$status|$err|$(jobs_where true)" '0||1' 'a role that may only load syncs a cluster that has no sshare'
like "$(grep '^sacct ' "$MOCK/calls")" '-M beta .*TotalCPU,MaxRSS -S' '... with its steps'
is "$(window_starts | head -1)|$(cluster=alpha watermark)" "$((now - day))|$reached" 'each cluster has its own watermark'

sql "INSERT INTO fairshare.cluster (name, time_zone) VALUES ('Gamma', 'Asia/Tokyo')"
configure gamma
job 1 ana $((5 * hour))
queue
run_sync --since $((now - day))
is "$(cluster=Gamma jobs_where lost)" 1 'a cluster that was named with capitals is still the one that Slurm prints'
is "$(sql "SELECT time_zone FROM fairshare.cluster WHERE name = 'Gamma'")" Asia/Tokyo '... and keeps its zone'
like "$(grep 'show assoc' "$MOCK/calls")" 'cluster=gamma ' '... while Slurm is asked by its own name'

done_testing
