#!/usr/bin/env bash
# fairshare load: what the command adds to the readers.
. test/lib.sh

site=test/recordings/campus
header='JobID|Account|User|Submit|Start|End|AllocTRES'
runs() { seq "$1" "$2" | sed 's/$/|arts|ana|1760000000|1760000000|1760003600|cpu=2/'; }
job_count() { sql 'SELECT count(*) FROM fairshare.job'; }
last_load() { sql "SELECT cluster, as_of AT TIME ZONE 'UTC' FROM fairshare.load ORDER BY id DESC LIMIT 1"; }
ranking() { sql "SELECT md5(string_agg(r::text, '')), count(*) FROM fairshare_rank('2026-10-29 07:12:43Z') r"; }

run fairshare load $site/assoc.txt $site/scontrol-config.txt
like "$status|$err" '^2.*--time-zone' 'a local time without a zone is refused'
is "$(sql 'SELECT count(*) FROM fairshare.association')" 0 '... with the files that would take that time'

run fairshare load --time-zone Europe/Zurich $site/{qos.txt,sacct.txt,scontrol-partitions.txt,scontrol-config.txt,assoc.txt}
is "$status|$err" '0|' 'a site loads'
like "$out" 'sacct.txt: sacct, cluster lab, [0-9]+ jobs' '... with a line for each file'
is "$(sql "SELECT DISTINCT cluster, as_of AT TIME ZONE 'UTC' FROM fairshare.load")" 'lab|2026-10-29 07:12:43' \
	'files take the cluster and time of the one that prints them'
expected=$(ranking)

new_database
fairshare load --time-zone Europe/Zurich $site/assoc.txt <(cat $site/scontrol-config.txt) - \
	$site/scontrol-partitions.txt $site/qos.txt <$site/sacct.txt >/dev/null
is "$(ranking)" "$expected" 'another order, through pipes, gives the same'

jobs=$scratch/jobs
{ echo "$header" && runs 1 3; } >"$jobs"
touch -d 2026-03-04T05:06:07Z "$jobs"
fairshare load "$jobs" >/dev/null
is "$(last_load)" 'lab|2026-03-04 05:06:07' 'a file alone has its modification time, and the only cluster'
fairshare load - <"$jobs" >/dev/null
is "$(sql "SELECT now() - as_of < '10 min' FROM fairshare.load ORDER BY id DESC LIMIT 1")" t 'standard input is of now'
fairshare load --as-of '2026-07-01 12:00' "$jobs" >/dev/null
is "$(last_load)" 'lab|2026-07-01 10:00:00' "a local --as-of is in the cluster's zone"
fairshare load --as-of 1770000000 --cluster other "$jobs" >/dev/null
is "$(last_load)" 'other|2026-02-02 02:40:00' '--as-of may be Unix seconds'
run fairshare load --cluster other --as-of 01/02/2026 "$jobs"
like "$status|$err" '^2.*invalid time "01/02/2026"' '... but no date whose day and month could be swapped'

new_database
{ echo "Cluster|$header" && runs 1 1 | sed 's/^/east|/' && runs 2 2 | sed 's/^/west|/'; } >"$jobs"
run fairshare load $site/qos.txt "$jobs"
like "$status|$(job_count)|$err" '^2\|2\|.*qos.txt.*east, west' 'a file of two clusters lends neither to a file that names none'
run fairshare load --as-of 1770000000 $site/{scontrol-config.txt,assoc.txt}
like "$status|$out" '^2.*assoc.txt' 'with --as-of, a file without a zone holds up no other'

new_database
{ echo "$header" && runs 1 1 && printf '2|arts|ana|1760000000|\e[2J|1760003600|cpu=2\n' && runs 3 3; } >"$jobs"
run fairshare load "$jobs"
like "$status|$(job_count)|$err" '^1\|2\|.*jobs: line 3' 'a broken job line gives status 1, and the rest loads'
unlike "$err" $'\e' '... and its control characters are not printed'
head -1 $site/assoc.txt >"$scratch/tree"
run fairshare load "$scratch/tree"
is "$status" 2 'an empty tree gives status 2'
run fairshare load --cluster east - <<<$'PriorityMaxAge=1\nPriorityDecayHalfLive=1-0'
like "$status|$err" '^2.*stdin: line 2: unknown key.*"PriorityDecayHalfLife"' 'so does a broken policy, whose line is named'
run fairshare load /dev/null
like "$status|$out" '^0.*empty, 0 jobs' 'a file of no bytes is said to be empty'
touch "$scratch"/{assoc.txt,slurm.conf,sacct.txt}
for name in assoc.txt slurm.conf; do
	run fairshare load "$scratch/$name"
	like "$status|$err" '^2.*is empty' "... and is refused if it is called $name"
done
ok '... but not if it is called sacct.txt' fairshare load "$scratch/sacct.txt"
run fairshare load <(echo '-- MariaDB dump 10.19')
like "$status|$err" '^2.*SQL dump' "a dump of slurmdbd's database is known for one"
run fairshare load "$scratch/missing" "$scratch" /dev/zero <(echo "$header" && runs 4 4)
like "$status|$err" '^2.*missing": No such file.*Is a directory.*/dev/zero' 'each file that cannot be loaded is named'
is "$(job_count)" 3 '... and the others load'

run fairshare load --columns "${header//|/,}" <(runs 5 6)
is "$status|$(job_count)" '0|5' '--columns stands for the header'
id=10
for encoding in LATIN1 CP1252 UTF-16; do
	id=$((id + 1))
	{ echo "$header" && runs $id $id | sed 's/arts/büro/'; } | iconv -f UTF-8 -t $encoding >"$jobs"
	fairshare load --encoding $encoding "$jobs" >/dev/null
	is "$(sql "SELECT account FROM fairshare.job WHERE job_id = '$id'")" büro "--encoding $encoding"
done
run fairshare load --encoding KLINGON "$jobs"
like "$status|$err" '^2.*unknown encoding "KLINGON"' 'an unknown encoding is named'

new_database
{ echo "$header" && runs 1 12000 | sed 's/arts/büro/'; } | iconv -f UTF-8 -t GB18030 >"$jobs"
{ echo "$header" && runs 12001 40000; } >>"$jobs"
run fairshare load --encoding GB18030// "$jobs"
is "$status|$(job_count)" '0|40000' 'a file of several chunks loads whole'

fairshare load --as-of 2026-01-01 $site/assoc.txt >/dev/null
run fairshare load --as-of 2026-01-02 <(head -3 $site/assoc.txt)
like "$status|$err" '^2.*--force' 'a tree that drops most users is refused'
run fairshare load --as-of 2026-01-02 --force <(head -3 $site/assoc.txt)
is "$status" 0 '... unless forced'

new_database
etc="$scratch/etc [1]"
mkdir -p "$etc/parts"
printf '%s\r\n' '# Site' 'include name.conf # first' 'PriorityType=priority/multifactor' 'Include parts/*.conf' \
	'Include parts/none*' 'Include "%c policy"' >"$etc/slurm.conf"
printf 'ClusterName=Gamma' >"$etc/name.conf"
echo 'PartitionName=DEFAULT TRESBillingWeights="CPU=3"' >"$etc/parts/1.conf"
printf '%s\n' 'PartitionName=a' "Include $scratch/b.conf" >"$etc/parts/2.conf"
printf '%s\n' 'PartitionName=b' 'Include c.conf' >"$scratch/b.conf"
echo 'PartitionName=c' >"$etc/c.conf"
echo 'PriorityDecayHalfLife=3-0' >"$etc/gamma policy"
run fairshare load "$etc/slurm.conf"
is "$status|$err" '0|' 'slurm.conf loads with what it includes'
is "$(sql "SELECT string_agg(name, '' ORDER BY name) FROM fairshare.partition WHERE billing_weights = 'CPU=3'")" abc \
	'... by pattern and in order, and relative to slurm.conf'
like "$(sql "SELECT value FROM fairshare.setting WHERE name = 'PriorityDecayHalfLife'")" '^3-0' '... with %c for the cluster'

printf '%s\n' 'Include /no/such/slurm/more/d' 'Include /no/such/slurm/more/*.conf' >"$etc/c.conf"
mkdir "$etc/more"
echo 'PartitionName=d' >"$etc/more/d"
echo 'PartitionName=e' >"$etc/more/e.conf"
run fairshare load --force "$etc/slurm.conf"
like "$status|$err" '^0.*"more/d" was taken from beside' 'an absolute path is looked for in a copied folder'
is "$(sql "SELECT count(*) FROM fairshare.partition WHERE name IN ('d', 'e')")" 2 '... and so is a pattern'

# include_refused REGEX NAME, with c.conf on standard input
include_refused() {
	cat >"$etc/c.conf"
	run fairshare load "$etc/slurm.conf"
	like "$status|$err" "^2.*$1" "$2"
}
include_refused 'c.conf: line 1: .*loop' 'an Include loop is refused' <<<'Include slurm.conf'
include_refused 'gone.conf": No such file' 'so is a missing file' <<<'Include gone.conf'
include_refused 'not a regular file' 'and a device' <<<'Include /dev/zero'
for level in {1..25}; do printf 'Include %s\n' $((level + 1)){,} >"$etc/$level"; done
: >"$etc/26"
include_refused 'at most 10000 files' 'and files that multiply' <<<'Include 1'

echo secret >"$scratch/secret"
run fairshare load <(echo "$header|JobName" && runs 1 1 | sed 's/$/|two/' && echo "Include $scratch/secret")
is "$(sql "SELECT count(*) FROM fairshare.load_problem p WHERE p::text ~ 'secret' AND p::text !~ 'Include'")|$(job_count)" '0|1' \
	"Include in a job's name is only text"

done_testing
