#!/usr/bin/env bash
# fairshare show and fairshare explain.
. test/lib.sh

load_recording campus
at=(--as-of "$(recording_time campus)")
escape=$'\033'

widest() { perl -CS -MList::Util=max -e 'print max map { s/\e\[[\d;]*m|\r?\n//g; length } <STDIN>' <<<"$1"; }
json() { sql "SELECT $1 FROM CAST(:'out' AS jsonb) j" -v out="$out"; }
on_terminal() { run env -u NO_COLOR TERM=xterm LC_ALL=C.UTF-8 "${@:2}" script -qec "$1" /dev/null </dev/null; }

run fairshare show "${at[@]}"
like "$out" $'\n   u01 +20.0% ## +32.5% ###\\. +0.685714 +12\n' 'show has bars for share and usage'
like "$out" 'at 2026-10-29 0' 'and the time'
ok 'it fits 80 columns' test "$(widest "$out")" -le 80
unlike "$out" "$escape| "$'\n' 'it is plain in a pipe'

unlike "$out" stale 'and no word of stale data while it is fresh'
like "$(fairshare show --depth 1 --as-of 2027-01-04T12:00:00Z | tr '\n' ' ')" 'The data is stale: its jobs reach only to 2026-10-29.* 67 +days +earlier' \
	'show says how old the data is'
like "$(fairshare explain u01 --as-of 2027-01-04T12:00:00Z)" 'The data is stale' 'and so does explain'

run fairshare show "${at[@]}" u01 --csv
is "$(cut -d, -f2,3 <<<"$out" | xargs)" \
	'account,user_name root, depta, depta_lab0, depta_lab0,u01 teaching_and_outreach_programme, teaching_and_outreach_programme,u01' \
	'a user comes with the accounts above'
run fairshare show "${at[@]}" depta --json
is "$(json 'jsonb_array_length(j)')" 12 'an account comes with all below it'
run fairshare show "${at[@]}" --depth 1 --what-if 'Account=depta Fairshare=70'
like "$out" 'depta/ +50.0%' 'a what-if'
unlike "$out" u01 'a depth'
run fairshare show "${at[@]}" --depth 1 --sort overuse
like "$out" $'root/\n deptc/[^\n]*\n teaching' 'those most over their share can come first'
run fairshare show "${at[@]}" depta_lab0 --sort rank --csv
is "$(cut -d, -f3 <<<"$out" | xargs)" 'user_name u02 u04 u03 u01 u05' 'or those with the best rank'
run fairshare show "${at[@]}" dormnat
like "$status $err" '^2 .*"dormant"' 'an unknown name gets the nearest one'

run fairshare explain "${at[@]}" u01 --account depta_lab0
like "$(xargs <<<"$out")" '11 of 35 users are ahead of you, so your factor is 24/35 = 0.685714' 'explain counts down'
like "$out" '2026-10-22 +10 +2 .*2026-10-29 +12 +294 +#{20}.*Remains' 'it has the last weeks and the jobs'
is "${out##*$'\n'}" 'If you start no new job, expect about rank 11 in a week and 10 in a month.' 'the forecast is one plain line'
like "$(xargs <<<"$out")" 'behind deptb_lab0, deptb_lab1 and 3 with no usage' 'rivals that never ran are only counted'
ok 'it fits 80 columns' test "$(widest "$out")" -le 80
unlike "$out" "$escape" 'it is plain in a pipe'

run fairshare explain "${at[@]}" visiting_student --partition gpu --json --planned-billing 8 --planned-hours 2.5
is "$(json "jsonb_array_length(j->'history'), jsonb_array_length(j->'forecast'), j#>>'{explanation,-1,rank}'")" \
	'29|31|22' '--json has every part, of the one association'
like "$(json "j#>>'{forecast,0,assumption}'")" '8 billing units for 2.5 hours' 'a planned job'
run fairshare explain u02 --planned-billing 8
like "$status $err" '^2 .*--planned-hours' 'half a planned job is refused'
run fairshare explain u02 --planned-billing 8 --planned-hours 2:30
like "$status $err" '^2 .*--planned-hours must be a number.*"2:30"' 'a bad number is refused by the name of its option'
run fairshare show --depth -1
like "$status $err" '^2 .*--depth must be a whole number' 'and so is a bad depth'
run fairshare explain "${at[@]}" u05
shown=$(sed -n '/^\$ fairshare explain u05/,/^$/{/^  [^.]/p}' README.md)
is "$(grep -Fxf <(echo "$shown") <<<"$out")" "${shown:-some lines}" 'the README shows real output'
run fairshare explain "${at[@]}" u02 --versus u10 --csv
like "$out" '^depth,.*You ran nothing, but depta is behind deptb_lab0' '--csv, and --versus'
run fairshare explain "${at[@]}" u01
like "$status $out" '^0 .*depta_lab0 +12 .*programme +23 .*The best now is depta_lab0.*u01 in depta_lab0 has rank 12' \
	'several associations stand side by side, and the best is explained'
run fairshare explain "${at[@]}" u01 --what-if 'Account=depta GrpTRESMins=billing=1000'
like "$(xargs <<<"$out")" '^The limit GrpTRESMins on depta is used up.*best now is teaching' 'one that a limit blocks is not the best'
run fairshare explain "${at[@]}" u02 --what-if 'Account=depta GrpTRESMins=billing=350000'
like "$(xargs <<<"$out")" '^The limit GrpTRESMins on depta is nearly used up: 295,101 of 350,000 billing-minutes' 'a limit that is nearly used up comes first'
run fairshare limits "${at[@]}" u02 --what-if 'Account=depta GrpTRESMins=billing=350000'
like "$out" 'GrpTRESMins +depta +295101 +350000 +billing-minutes +84% nearly used up' 'fairshare limits lists it'
run fairshare limits "${at[@]}" u02
like "$out" '^No limits on u02' 'or says that there is none'

run fairshare explain "${at[@]}" u02 --forecast --planned-cpus 32 --planned-mem 64G --planned-gpus 2 --planned-hours 48 --planned-partition gpu
like "$(xargs <<<"$out")" "The forecast.*With the planned job \($(sql "SELECT fairshare_billing('cpu=32,mem=64G,node=1,gres/gpu=2', billing_weights)
	FROM fairshare.partition WHERE name = 'gpu'") billing units for 48 hours in partition gpu\)" 'a planned job is priced from what it asks for'
run fairshare explain u02 --planned-mem 64 --planned-hours 1
like "$status $err" '^2 .*--planned-mem must be a size with its unit' 'memory needs its unit'
run sql "SELECT fairshare_rate('cpu=1,gres/gpu=1')"
like "$err" 'depends on its partition.*in gpu' 'a rate without a partition is refused where they differ'
run fairshare explain "${at[@]}" u01 --since 2026-10-22T07:12:43Z
like "$(xargs <<<"$out")" 'From rank 10 at 2026-10-22 .* to rank 12.* -6 own jobs .*job 481.* \+5 others' '--since splits the change of rank by cause'
run fairshare explain "${at[@]}" sleepr
like "$status $err" '^2 .*"sleeper"' 'an unknown user gets the nearest one'
run fairshare explain "${at[@]}"
like "$out$err" "^$(id -un) in|user \"$(id -un)\"" 'the default is the login name'

sql "UPDATE fairshare.association SET user_name = E'=u\\033[2J\\r05' WHERE user_name = 'u05';
	UPDATE fairshare.job SET user_name = E'=u\\033[2J\\r05', job_id = E'\\033]0;' || job_id WHERE user_name = 'u05'"
for format in '' --csv --json; do
	run fairshare show "${at[@]}" $format
	shown=$out
	run fairshare explain "${at[@]}" "=u${escape}[2J"$'\r05' $format
	unlike "$status$shown$out" "^[^0]|$escape|"$'\r' "no control character is passed on $format"
done

if command -v script >/dev/null; then
	on_terminal "fairshare explain ${at[*]} u08"
	like "$out" "$escape.*█" 'a terminal gets colour and blocks'
	ok 'within 80 columns' test "$(widest "$out")" -le 80
	on_terminal "fairshare show ${at[*]}" NO_COLOR=1
	like "$out" '█' 'NO_COLOR keeps the bars'
	unlike "$out" "$escape" 'and drops the colour'
else
	skip 'no "script" to stand for a terminal'
fi

sql 'CREATE ROLE u03 LOGIN'
on_exit psql -c 'DROP OWNED BY u03' -c 'DROP ROLE u03'
sql "SELECT fairshare_grant('u03', 'own')" >/dev/null
seen=$(fairshare show -U u03 "${at[@]}" && fairshare explain -U u03 "${at[@]}")
like "$seen" 'rank 11 of 35' 'a researcher can use both'
unlike "$seen" 'u0[^3]|deptb|depta_lab1' 'and sees nobody else'
run fairshare explain -U u03 u05
like "$err" 'permission denied.*You are connected as "u03"' 'a refusal says who asked'

sql "DELETE FROM fairshare.association WHERE user_name = 'u03'"
run fairshare explain -U u03
like "$err" 'No user was named, so "u03" was assumed' 'and so does an error about a user who was not named'
run fairshare show -U u03
like "$err" 'the tree has no Slurm user of that name' 'a role that is no Slurm user is told that'

done_testing
