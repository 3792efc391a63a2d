#!/usr/bin/env bash
# What fairshare report says, and to whom. test/system/report.t looks at it in a browser.
. test/lib.sh

text_of() { sed '1,/<body>/d; s/<[^>]*>/ /g; s/&#39;/'"'"'/g' "$1" | tr -s ' \n' ' '; }

load_busy busy
run fairshare report --what-if PriorityWeightFairshare=0 --what-if PriorityWeightQOS=7 -o "$scratch/site.html"
is "$status" 0 'a report is written'
text=$(text_of "$scratch/site.html")
like "$text" 'CPU-hours.*Share against delivery.*Usage over time.*Waits by account.*What if PriorityWeightFairshare=0.*What if PriorityWeightQOS=7.*Weak points.*can be trusted' \
	'it has its parts in order'
like "$text" "The cluster delivered $(sql "SELECT to_char(cpu_hours, 'FM999,990') FROM fairshare_entitlement('2026-04-01', '2026-05-01')
	WHERE depth = 0") CPU-hours" 'its hours are those of the yearly report'
like "$text" 'cluster lab 2026-04-14 06:.. to 2026-04-15' 'by default it begins no earlier than the jobs do'
like "$text" 'PriorityWeightFairshare=0\? The mean wait of arts would have shrunk.*would have grown' 'a what-if that matters is a finding'
like "$text" "PriorityWeightQOS=7\\? No top account's wait would have changed by more than the noise" 'and one that does not is none'
like "$text" "the replay's waits differ from the recorded ones by [0-9]%" "it states the replay's error"
unlike "$(<"$scratch/site.html")" '<script|src=|href=|url\(|@import|[nN]a[nN]%|inf%' 'it has no script and fetches nothing'

run fairshare report --what-if Nonsense=1 -o "$scratch/site.html"
like "$status $err" '^2 .*Nonsense' 'a bad what-if is refused'
is "$(text_of "$scratch/site.html")" "$text" 'and leaves the last report as it was'
run fairshare report --since 2030-01-02 --until 2030-01-01 -o -
like "$status $err" '^2 .*the period is empty' 'so is a reversed period'
run fairshare report -o "$scratch/no/such.html"
like "$status $err" '^2 .*could not write.*no/such.html' 'and a file that cannot be written'

IFS='|' read -r user account < <(sql "SELECT user_name, account FROM fairshare.job WHERE account = 'bio' LIMIT 1")
role=report_$$
sql "SET client_min_messages = error; CREATE ROLE $role LOGIN; SELECT fairshare_grant('$role', 'own'), fairshare_rename_user('$user', '$role')" >/dev/null
on_exit sql "DROP OWNED BY $role; DROP ROLE $role" -d "$PGDATABASE"
fairshare report -U "$role" -o "$scratch/own.html"
like "$(text_of "$scratch/own.html")" "Fair-share of $role on cluster lab.*In $account you used [0-9,]+ CPU-hours" 'an own role gets its own part'
unlike "$(text_of "$scratch/own.html")" "\\b($(sql "SELECT string_agg(DISTINCT coalesce(user_name, account), '|') FROM fairshare.tree
	WHERE coalesce(user_name, account) NOT IN ('$role', '$account', 'root')"))\\b" 'and no other name'

sql "UPDATE fairshare.association SET account = '<img src=x>''&' WHERE account = 'arts';
	UPDATE fairshare.job SET account = '<img src=x>''&' WHERE account = 'arts'"
run fairshare report --what-if "Account=\"<img src=x>'&\" Fairshare=90" -o -
like "$status $out" '^0 .*&#60;img src=x&#62;&#39;&#38;' 'a name is escaped'
unlike "$out" '<img' 'everywhere'

done_testing
