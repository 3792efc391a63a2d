#!/usr/bin/env bash
# Every snapshot of every recording, loaded with the command, gives what Slurm printed.
. test/lib.sh

# differences NAME: prints how many snapshots were compared, and the first values that differ.
differences() {
	sql "\\i test/recorded.sql
		\\i test/compare.sql
		CREATE TEMP TABLE compared AS
		SELECT * FROM recorded_comparison
		-- These algorithms update their factors lazily, so only the last snapshot has them fresh.
		WHERE (:'recording' !~ 'classic|depth-oblivious' OR as_of = :'as_of'
			OR name IN ('row', 'RawShares', 'NormShares', 'RawUsage'))
		-- Slurm 26.05 prints no factor for an account.
		AND NOT (:'recording' = 'classic-26.05' AND name = 'FairShare' AND user_name IS NULL)
		-- It also charges a heterogeneous job one end slice too many.
		AND (:'recording' <> 'rough-life-26.05' OR name = 'RawUsage' AND account NOT IN ('mixed', 'root'));
		SELECT count(DISTINCT as_of) FROM compared;
		SELECT * FROM compared WHERE NOT equal LIMIT 10" -v recording="$1"
}

# Every digit of every ranking.
rankings() {
	local snapshot
	for snapshot in "test/recordings/$1/at/"*; do
		echo "SELECT * FROM fairshare_rank('$(snapshot_time "$snapshot")');"
	done | sql
}

job_rank_differences() {
	sql "\\i test/job_rank_differences.sql
		SET client_min_messages = error;
		SELECT flags, d.* FROM unnest('{MAX_TRES,NO_FAIR_TREE,DEPTH_OBLIVIOUS}'::text[]) flags,
			pg_temp.job_rank_differences(what_if => 'PriorityFlags=' || flags, most => ${JOB_RANKS:-25}) d LIMIT 10"
}

start_over() { sql 'DROP EXTENSION fairshare; CREATE EXTENSION fairshare'; }

one_file_at_a_time() {
	local line file
	while read -ra line; do
		for file in "${line[@]:1}"; do echo "${line[0]} $file"; done
	done
}

for folder in test/recordings/*/; do
	name=$(basename "$folder")
	snapshots=("$folder"at/*)

	start_over
	load_recording "$name"
	is "$(differences "$name")" ${#snapshots[@]} "$name: all ${#snapshots[@]} snapshots equal sshare"
	expected=$(rankings "$name")
	is "$(job_rank_differences)" '' "$name: the ranks of its jobs are those of fairshare_rank(), under each algorithm"

	load_recording "$name"
	is "$(rankings "$name")" "$expected" "$name: loading twice changes nothing"
	load_recording "$name" sacct.txt
	is "$(rankings "$name")" "$expected" "$name: nor do the same jobs in local time"

	start_over
	recording_inputs "$name" sacct.txt | one_file_at_a_time | tac | load_inputs "$name"
	is "$(rankings "$name")" "$expected" "$name: local times, and the files one by one in reverse"

	# The sites whose tree or policy changes have the most orders to get wrong.
	[[ $name = lifecycle || $name = policy-change || $name = rough-life ]] || continue
	start_over
	recording_inputs "$name" | one_file_at_a_time | shuf --random-source="$folder/sacct.txt" | load_inputs "$name"
	is "$(rankings "$name")" "$expected" "$name: the files shuffled"
done

done_testing
