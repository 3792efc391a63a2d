#!/usr/bin/env bash
# Ten times the file needs no more memory, in each format.
. test/lib.sh

new_server autovacuum=off
allowance=5 # MB, for buffers of a fixed size that the smaller file does not fill

for format in $(test/big_export.sh); do
	# Jobs go in batches of 10,000, and what serves between batches comes with the second.
	[[ $format = sacct* ]] && rows=21000 || rows=15000
	peaks=()
	for size in "$rows" $((10 * rows)); do
		new_database
		test/big_export.sh "$format" "$size" >"$scratch/export"
		for day in 1 2; do
			read -ra peak < <(test/peak_memory.sh "$server" \
				fairshare load --cluster big --time-zone UTC --as-of "2026-01-0$day" "$scratch/export")
			peaks+=("${peak[@]}")
		done
	done
	grown=0
	for i in 0 1 2 3; do
		grown=$((peaks[i + 4] - peaks[i] > grown ? peaks[i + 4] - peaks[i] : grown))
	done
	is "$(sql 'SELECT count(*) FROM fairshare.load WHERE rejected + warnings = 0') $((grown <= allowance))" '2 1' \
		"$format, loaded and loaded again; MB of server and command: ${peaks[*]:0:4}, then ${peaks[*]:4}"
done

done_testing
