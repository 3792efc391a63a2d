#!/usr/bin/env bash
# The examples in the guides are real: each block of SQL stands, with its result, in what
# pg_regress expects, and each command prints what is shown.
. test/lib.sh

load_recording campus

for guide in ranking what-if own-tables researchers administrators; do
	awk -v to="$scratch/$guide" '
		/^```/ { file = file ? "" : sprintf("%s.%02d.%s", to, ++blocks, substr($0, 4)); next }
		file { print > file }' "docs/$guide.md"
	expected=$(sed 's/ *$//' "expected/$guide.out")

	for block in "$scratch/$guide".*; do
		if [[ $block == *.console ]]; then
			is "$(bash -c "$(sed -n 's/^\$ //p' "$block")")" "$(sed '/^\$ /d' "$block")" "${block##*/} prints what is shown"
		elif [[ $expected == *"$(<"$block")"* ]]; then
			pass "${block##*/} is run by pg_regress"
		else
			fail "${block##*/} is run by pg_regress" "$(<"$block")"
		fi
	done
done

done_testing
