#!/usr/bin/env bash
# fairshare tune and fairshare try. The proof holds a proposal against what a real Slurm then did.
. test/lib.sh

# slowdown WAITS: the aim "wait", for rows with a start_time and an eligible_time.
slowdown() {
	sql "SELECT avg(1 + extract(epoch FROM w.start_time - w.eligible_time) / greatest(extract(epoch FROM j.end_time - j.start_time), 600))
		FROM $1 w JOIN fairshare.job j USING (job_id) WHERE w.start_time IS NOT NULL" 2>/dev/null
}
holds() { [ "$(sql "SELECT $1")" = t ]; }

load_busy busy-tuned
recorded_after=$(slowdown fairshare.job)
new_database
load_busy busy-by-age
recorded_before=$(slowdown fairshare.job)

applied='PriorityWeightFairshare=200; PriorityWeightAge=0; PriorityWeightJobSize=2000'
predicted_gain="$(slowdown 'fairshare_replay()') - $(slowdown "fairshare_replay('$applied')")"
ok "the real Slurm gained at least half of what was predicted: $recorded_before to $recorded_after" \
	holds "$predicted_gain > 0.5 AND $recorded_before - $recorded_after >= ($predicted_gain) / 2"

sql "CREATE TABLE proposal AS SELECT * FROM fairshare_tune('shares')"
is "$(sql "SELECT what_if ~ 'PriorityWeightFairshare=[125]0+(;|$)', score < 0.7 * score_now, checked_score < checked_score_now - noise, replays <= 100
	FROM proposal WHERE place = 1")" 't|t|t|t' 'a site that ignores its shares is told to weigh them'
is "$(sql "SELECT count(*) FROM proposal WHERE what_if = ''")" 1 'the present policy is among the rows'
is "$(sql "TABLE proposal EXCEPT SELECT * FROM fairshare_tune('shares')")" '' 'the search is the same each time'

IFS='|' read -r what_if checked_score since < <(sql "SELECT what_if, checked_score, checked_since
	FROM fairshare_tune('wait', '$applied; PriorityWeightQOS=0..10') WHERE what_if <> '' ORDER BY place LIMIT 1")
unlike "$what_if" QOS 'a change that brings nothing is left out'
until=$(sql "SELECT max(eligible_time) + interval '1 second' FROM fairshare.job")
ok 'the checked score is that of a replay of the last third' \
	holds "abs($checked_score - $(slowdown "fairshare_replay('$what_if', '$since', '$until')")) < 1e-6"

run fairshare tune wait --vary 'PriorityWeightQOS=0..1000 PriorityDecayHalfLife=1-0..28-0' --replays 30
like "$status $out" '^0 .*1\. The present policy[^2]*(score|[0-9.])*.*Keep what you have' 'where the settings cannot matter, it keeps them'
unlike "$out" $'\n2\\. ' 'and proposes nothing'
run fairshare tune shares --vary 'PriorityWeightFairshare=2000 PriorityWeightAge=0 PriorityWeightJobSize=10000'
like "$out" "fairshare try --commands 'PriorityWeightFairshare=2000" 'a winner comes with the next step'

# refused REGEX ARGUMENT...
refused() {
	run fairshare tune "${@:2}"
	like "$status $err" "^2 .*$1" "refused: ${*:2}"
}
refused 'unknown aim "speed".*shares, wait or worst_wait' speed
refused 'range 10..5 of PriorityWeightAge is reversed' wait --vary PriorityWeightAge=10..5
refused 'range 5..5 of PriorityWeightAge is empty' wait --vary PriorityWeightAge=5..5
refused 'lacks an end' wait --vary PriorityWeightAge=..5
refused 'has an empty one' wait --vary 'PriorityFavorSmall=YES|'
refused 'cannot end a range' wait --vary PriorityFavorSmall=NO..YES
refused 'nothing to vary' wait --vary ' '
refused 'unknown what-if key' wait --vary PriorityWeightAje=0..5
refused '"arst"' wait --vary 'Account=arst Fairshare=1..50'
refused 'from 8 to 1000 replays' wait --replays 3
refused 'no job waited in the period' wait --since 2026-01-01 --until 2026-02-01

run fairshare try PriorityWeightFairshare=10000
like "$status $out" '^0 .*bio +before +2\.. h +#+\.? *'$'\n'' +after +[0-9]+ min.*Hours delivered.*differ from the recorded ones by' \
	'try shows waits with bars, hours, and its own error'
is "$(awk 'length > 80' <<<"$out")" '' 'within 80 columns'
run fairshare try SchedulerParameters=bf_interval=31
like "$out" 'within the noise'$'\n' 'it marks a change that is within the noise'
run fairshare try PriorityWeightFairshare=10000 --csv
like "$out" '^name,.*mean_wait_before.*within_noise' '--csv'
run fairshare try PriorityWeightFairshare=10000 --json --commands
is "$(sql "SELECT jsonb_array_length(j->'impact'), j#>>'{commands,0,command}' FROM CAST(:'out' AS jsonb) j" -v out="$out")" \
	'5|PriorityWeightFairshare=10000' '--json, and --commands'

new_database
load_busy busy
shown=$(sed -n '/^\$ fairshare try/,/^  \.\.\./{/^  [^.]/p}' README.md)
run fairshare try 'Account=arts Fairshare=90; Account=bio Fairshare=5'
is "$(grep -Fxf <(echo "$shown") <<<"$out")" "${shown:-some lines}" 'the README shows real output'

done_testing
