# How the time and the memory of a load grow with the file, in each format.
# shellcheck shell=bash disable=SC2154  # run.sh and site.sh set the variables

for format in $(test/big_export.sh); do
	times=() peaks=()
	for rows in 20000 200000; do
		test/big_export.sh "$format" "$rows" >"$scratch/export"
		fresh_database loading
		start=${EPOCHREALTIME//[.,]/}
		peaks+=("$(peak_memory "${load[@]}" "$scratch/export" | cut -d' ' -f1)")
		times+=("$((${EPOCHREALTIME//[.,]/} - start))e-3")
	done
	within "200,000 rows of $format, timed once" "${times[1]}" 15 "${times[0]}" 20,000
	at_most '  private memory' "${peaks[1]}" $((peaks[0] + 5)) MB
done
export PGDATABASE=main
sql 'DROP DATABASE loading'
rm "$scratch/export"
