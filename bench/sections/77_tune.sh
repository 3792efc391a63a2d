# fairshare_tune() against a random search with as many replays, and its cost beside those replays.
# shellcheck shell=bash disable=SC2154  # run.sh and site.sh set the variables

. test/recording.sh
export PGOPTIONS='-c client_min_messages=error'

# Each score is the best found for the aim "wait", as a part of the stored policy's.
tuned=() random=()
for recording in busy busy-by-age busy-shares busy-limit tiers unequal arrays everything-by-age; do
	fresh_database tuning
	load_busy $recording
	IFS='|' read -r score split < <(sql "SELECT min(score / score_now), min(checked_since) FROM fairshare_tune('wait')")
	tuned+=("$score")
	for seed in 0.1 0.2 0.3; do
		random+=("$(sql '\i bench/random_search.sql' -v seed=$seed -v replays=100 -v until="$split" \
			-v weights='{0, 500, 1000, 2000, 5000, 10000, 20000, 50000, 100000}')")
	done
done
mean_gain() { printf '%s\n' "$@" | LC_ALL=C awk '{ sum += 1 - $1 } END { printf "%.1f", 100 * sum / NR }'; }
gain=$(mean_gain "${tuned[@]}") random_gain=$(mean_gain "${random[@]}")
verdict "$(awk "BEGIN { print ($gain > $random_gain) ? \"met\" : \"MISSED\" }")" "mean gain on ${#tuned[@]} recordings" "$gain%" \
	"a random search gains $random_gain%; more than that"

replays=$(sql "SELECT min(replays) FROM fairshare_tune('wait')")
within "a search of $replays replays" "$(time_sql "SELECT * FROM fairshare_tune('wait')")" 1.1 \
	"$(time_sql "SELECT count(*) FROM generate_series(1, $replays) i, fairshare_replay('PriorityWeightFairshare=' || 100 * i, until => '$split')")" \
	'as many replays'
