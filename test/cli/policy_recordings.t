#!/usr/bin/env bash
# On every recording, the formats that describe the same thing give the same result.
. test/lib.sh

# load_only NAME FILE...: at the time of the recording's exports, in place of the tree and policy.
load_only() {
	sql 'DELETE FROM fairshare.association; DELETE FROM fairshare.setting; DELETE FROM fairshare.partition'
	fairshare load --cluster lab --time-zone "$(recording_zone "$1")" --as-of "$(recording_time "$1")" "${@:2}" >/dev/null
}

ranking() { sql "SELECT * FROM fairshare_rank('$(recording_time "$1")')"; }

policy() {
	sql "SELECT name, value FROM fairshare.setting WHERE name ~ '^(Priority|FairShare|Accounting)' ORDER BY 1;
	     SELECT name, billing_weights, max_time, priority_job_factor, priority_tier, qos,
	            array(SELECT fairshare_tres(total_tres, t) FROM unnest('{cpu,mem,node,gres/gpu}'::text[]) t)
	     FROM fairshare.partition ORDER BY 1"
}

for folder in test/recordings/*/; do
	name=$(basename "$folder")
	snapshots=("$folder"at/*)
	sql 'DELETE FROM fairshare.job; DELETE FROM fairshare.qos; DELETE FROM fairshare.report;
	     UPDATE fairshare.cluster SET time_zone = NULL'

	load_only "$name" "$folder"slurm.conf "${snapshots[-1]}"/sshare.txt
	from_conf=$(policy)
	is "$(sql "SELECT count(*) > 5, count(*) FILTER (WHERE r.account IS NULL OR abs(r.raw_usage - s.raw_usage) >= 1
	               OR abs(r.norm_shares - s.norm_shares) > 1e-6 OR abs(r.fairshare - s.fairshare) > 1e-5)
	           FROM fairshare.reported_share s LEFT JOIN fairshare_rank('$(recording_time "$name")') r
	             ON (r.account, r.user_name, r.partition) IS NOT DISTINCT FROM (s.account, s.user_name, s.partition)")" \
		't|0' "$name: sshare alone ranks as it prints"

	load_only "$name" "$folder"{scontrol-config.txt,scontrol-partitions.txt,qos.txt,assoc.txt,sacct-epoch.txt}
	is "$from_conf" "$(policy)" "$name: slurm.conf and scontrol give the same policy"
	from_assoc=$(ranking "$name")
	load_only "$name" "$folder"{scontrol-config.txt,scontrol-partitions.txt,sacctmgr-dump.cfg}
	is "$(ranking "$name")" "$from_assoc" "$name: the dump ranks as the table of associations does"
done

done_testing
