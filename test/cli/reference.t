#!/usr/bin/env bash
# The manual names every public function with its arguments, and its links lead somewhere.
. test/lib.sh

reference=$(tr -d '[]' <docs/reference.md | sed 's/ ,/,/g')
missing=
while read -r name; do
	[[ $reference == *"\`$name"* ]] || missing+=" $name"
done < <(sql "SELECT proname || '(' || array_to_string(proargnames[:pronargs], ', ') FROM pg_proc WHERE proname LIKE 'fairshare\\_%'
	UNION SELECT viewname FROM pg_views WHERE schemaname = 'fairshare' AND viewname LIKE 'audit%'")
is "$missing" '' 'the reference has every function and audit'

broken=
while IFS=: read -r page link; do
	[ -e "$(dirname "$page")/${link:2}" ] || broken+=" $page:${link:2}"
done < <(grep -oE '\]\([^):#]+[)#]' README.md docs/*.md | sed 's/[)#]$//')
is "$broken" '' 'every link to a file of ours is whole'

done_testing
