-- Tables as people copy them from a terminal or save them from a spreadsheet.
BEGIN;
SELECT no_plan();
\i test/load_text.sql

CREATE FUNCTION pg_temp.queue(cluster text) RETURNS text LANGUAGE sql AS $$
    SELECT string_agg(job_id || ' ' || user_name, ', ' ORDER BY job_id) FROM fairshare.queue q WHERE q.cluster = $1
$$;
CREATE FUNCTION pg_temp.shares(cluster text) RETURNS text LANGUAGE sql AS $$
    SELECT string_agg(concat_ws(' ', account, user_name, raw_shares, raw_usage::numeric, fairshare), ', ' ORDER BY line)
    FROM fairshare.reported_share s WHERE s.cluster = $1
$$;
CREATE FUNCTION pg_temp.jobs(cluster text) RETURNS text LANGUAGE sql AS $$
    SELECT string_agg(concat_ws(' ', job_id, user_name, end_time - start_time, alloc_tres, constraints), ', ' ORDER BY job_id)
    FROM fairshare.job j WHERE j.cluster = $1
$$;

-- CLUSTER and date lines

SELECT is((cluster, records, warnings)::text, '("east, north, west",2,0)', 'squeue -M all has a queue for each cluster')
FROM pg_temp.load(NULL, $$
CLUSTER: east
  JOBID  USER ST
      7   ana PD

CLUSTER: north
  JOBID  USER ST

CLUSTER: west
  JOBID  USER ST
      7    bo PD
$$);
SELECT is(pg_temp.queue('east') || '; ' || pg_temp.queue('west'), '7 ana; 7 bo', '... and they stay apart');

SELECT pg_temp.load(NULL, E'CLUSTER: east\nAccount|User|RawShares\nroot||\n a||1\n\nCLUSTER: west,,\nAccount|User|RawShares\nroot||\n b||2\n');
SELECT is(pg_temp.tree('east') || '; ' || pg_temp.tree('west'), 'a<root=1 root=1; b<root=2 root=1', 'so do the trees of sshare');
SELECT pg_temp.load(NULL, E'CLUSTER: east\nn1 8\nn2 8\n\nCLUSTER: west\nn1 4\n');
SELECT is(string_agg(cluster || ' ' || value, ', ' ORDER BY cluster), 'east 16, west 4', '... and the nodes of sinfo')
FROM fairshare.setting WHERE name = 'ClusterCPUs';
SELECT pg_temp.refuses(E'CLUSTER: east\nCLUSTER: west\nn1 8\nn2 4\n', '%which lines are of cluster "east"%', '... unless sort has mixed them');
SELECT pg_temp.refuses(E'CLUSTER: east\n\033[1mJOBID  USER\n7  ana\nCLUSTER: west\nJOBID  USER  ST\n', '%no header that is understood%',
                       'a table that is not understood does not pass for a title');

\set json '{"jobs": [{"job_id": 5, "job_state": "PENDING", "user_name": "cy"}]}\n'
SELECT is((cluster, warnings)::text, '(south,0)', 'the line names the cluster of JSON too')
FROM pg_temp.load(NULL, E'[cy@login ~]$ squeue -M south --json\nCLUSTER: south\n' || :'json' || E'[cy@login ~]$ \n');
SELECT pg_temp.refuses(E'CLUSTER: a\n' || :'json' || E'CLUSTER: b\n' || :'json', '%another cluster%', '... of one only');

SELECT fairshare_load($$Thu Jan 01 10:00:00 2026
  JOBID  USER ST
      1   ana PD

Thu Jan  1 10:05:00 2026
  JOBID  USER ST
      2    bo PD
$$, 'polled', 'Europe/Berlin');
SELECT results_eq($$SELECT job_id, as_of FROM fairshare.queue WHERE cluster = 'polled'$$, $$VALUES ('2', timestamptz '2026-01-01 09:05Z')$$,
                  'of squeue -l --iterate the last table counts, at its printed time');

-- Prompts, missing dashes and wide values

\set dashes '---------------- --------- --------- ----------- ---------- \n'
SELECT format(E'%-16s %9s %9s %11s %10s \n', 'Account', 'User', 'RawShares', 'RawUsage', 'FairShare') AS head,
       format(E'%-16s %9s %9s %11s %10s \n', 'root', '', '', '400000000000', '') ||
       format(E'%-16s %9s %9s %11s %10s \n', ' astrophysics', '', '1', '400000000000', '') ||
       format(E'%-16s %9s %9s %11s %10s \n', '  astrophysics', 'anastasiana', '1', '300000000000', '0.500000') ||
       format(E'%-16s %9s %9s %11s %10s \n', '  astrophysics', 'bo', '1234567890', '100000000000', '1.000000') AS rows \gset

CREATE TEMP TABLE paste AS
SELECT 'paste ' || n AS name, text FROM unnest(ARRAY[
    :'head' || :'dashes' || :'rows',
    :'head' || :'rows',
    E'[ana@login1 ~]$ sshare -a -o Account,User,RawShares,RawUsage,FairShare\n' || :'head' || :'dashes' || :'rows' || '[ana@login1 ~]$ ',
    E'(base) ana@login:~/work$ sshare -a | less\n' || :'head' || :'rows' || E'\n(base) ana@login:~/work$ exit\n',
    E'```\n$ sshare -a\n' || :'head' || :'dashes' || :'rows' || E'$\n```\n',
    regexp_replace(:'head' || :'rows', '^(?=.)', '    ', 'gn')]) WITH ORDINALITY v(text, n);
SELECT is(l.problems, '{}', name || ' loads') FROM paste, pg_temp.load(name, text) l;
SELECT is(pg_temp.shares(name) || '; ' || pg_temp.tree(name),
          'root 400000000000, astrophysics 1 400000000000, astrophysics anastasiana 1 300000000000 0.5, '
          'astrophysics bo 1234567890 100000000000 1; astrophysics<root=1 astrophysics/anastasiana=1 astrophysics/bo=1234567890 root=1',
          name || ' has every value in its column')
FROM paste;

SELECT pg_temp.load('two words', $$
       Account   User Raw Shares   Raw Usage
root                                      30
 arts                          1          30
  arts            ana          2          30
$$);
SELECT is(pg_temp.shares('two words'), 'root 30, arts 1 30, arts ana 2 30', 'old headers need no dashes either');

SELECT is(problems, '{}', 'a prompt around a dump is passed over')
FROM pg_temp.load(NULL, E'root@ctl:~# cat d.cfg\nCluster - ''dumped'':Fairshare=1\nParent - ''root''\nAccount - ''root'':GrpJobs=5\nAccount - ''a''\nroot@ctl:~# \n');
SELECT is(grp_jobs::int, 5, 'its Account line for root adds to the Cluster line') FROM fairshare.association WHERE cluster = 'dumped' AND account = 'root';

SELECT pg_temp.load('named', E'JobName|JobID|Account|User|Start|End|NCPUS\n$ sacct -a|1|lab|ana|1740823200|1740823260|1\n');
SELECT is(pg_temp.jobs('named'), '1 ana 00:01:00 cpu=1', 'a job whose name looks like a prompt is a job');

-- Delimiters in free text

SELECT is(rejected, 0::bigint, 'only one split gives valid ids and times') FROM pg_temp.load('pipes', $$
Account|AllocTRES|Comment|Constraints|End|JobID|JobName|Start|SubmitLine|State|User|WorkDir
lab|cpu=2||intel|amd|1740823260|1|run|1740823200|sbatch -C intel|amd x.sh|COMPLETED|ana|/home/ana
lab|cpu=2|a|b||1740823260|2|7|x|1740823200|sbatch --wrap 'a | b | c'|FAILED|bo|/home/bo|2
$$);
SELECT is(pg_temp.jobs('pipes'), '1 ana 00:01:00 cpu=2 intel|amd, 2 bo 00:01:00 cpu=2', '... and Constraints keeps its "or"');

-- sprio's PARTITION

SELECT pg_temp.load('sprio ' || n, file) FROM unnest(ARRAY[
    E'JOBID  PRIORITY  AGE  PARTITION\n1  2100  100  2000\n', E'JOBID  PARTITION  PRIORITY  AGE\n1  2080  100  100\n',
    E'JOBID|PRIORITY|AGE|PARTITION\n1|100|100|gpu\n', E'JOBID|AGE|PARTITION|PARTITION\n1|100|2000|2080ti\n']) WITH ORDINALITY v(file, n);
SELECT is(string_agg(concat(partition, '/', partition_factor), ' ' ORDER BY cluster), '/2000 2080/ gpu/ 2080ti/2000',
          'a PARTITION column is the name or the term')
FROM fairshare.reported_priority;

-- Thousands separators

SELECT is(pg_temp.shares('grouped'), 'root 1234567', 'RawUsage ' || spelling)
FROM unnest(ARRAY['1,234,567', '1.234.567', '1 234 567', '1''234''567', '12,34,567', '1.234.567,00', '1,234567E+06',
                  U&'1\00A0234\00A0567', U&'1\202F234\202F567', U&'1\2019234\2019567']) spelling,
     pg_temp.load('grouped', E'Account;User;RawUsage\nroot;;' || spelling || E'\n');
SELECT pg_temp.refuses(E'Account;User;RawUsage\nroot;;' || spelling || E'\n', '%RawUsage%' || reason || '%', 'RawUsage ' || spelling)
FROM (VALUES ('1.234', 'thousands'), ('1,234', 'thousands'), ('1.23457E+11', 'rounded')) v(spelling, reason);

SELECT is(problems, ARRAY['line 3: invalid NCPUS "1.024": it may have a thousands separator; save numbers without one',
                          'line 4: JobID "1.234" is not a job id: it may have a thousands separator; save numbers without one'],
          'a count or an id that could be read in two ways is rejected')
FROM pg_temp.load('counted', $$
JobID;Account;User;Start;ElapsedRaw;NCPUS
1.234.567;lab;ana;1.740.823.200;3 600;1'024
2;lab;ana;1740823200;60;1.024
1.234;lab;ana;1740823200;60;1
1.70E+01;lab;bo;1.740823200E+09;6.0E+01;1
$$);
SELECT is(pg_temp.jobs('counted'), '1234567 ana 01:00:00 cpu=1024, 17 bo 00:01:00 cpu=1', '... and the others have their value');

-- The job completion log

SELECT is(problems, ARRAY['line 4: the line has no StartTime'], 'jobcomp/filetxt loads') FROM pg_temp.load('logged', $$
JobId=41 UserId=ana(1001) GroupId=lab(100) Name=my Account=x JobState=COMPLETED Partition=cpu TimeLimit=120 StartTime=2025-12-31T10:00:00 EndTime=2025-12-31T11:00:00 NodeList=n1 NodeCnt=1 ProcCnt=2 WorkDir=/home/a b ReservationName= Tres=cpu=2,mem=1G,node=1,billing=3 Account=lab QOS=normal WcKey= Cluster=unknown SubmitTime=2025-12-31T09:00:00 EligibleTime=2025-12-31T09:00:00 DerivedExitCode=0:0 ExitCode=0:0 
JobId=43 UserId=bo(1002) GroupId=lab(100) Name=x JobState=TIMEOUT Partition=cpu TimeLimit=UNLIMITED StartTime=2025-12-31T10:00:00 EndTime=2025-12-31T10:30:00 NodeList=n2 NodeCnt=1 ProcCnt=64 WorkDir=/ ReservationName= Tres=cpu=1,node=1,billing=1 Account=lab QOS=normal WcKey= Cluster=unknown SubmitTime=2025-12-31T09:00:00 EligibleTime=2025-12-31T09:00:00 ArrayJobId=42 ArrayTaskId=1 DerivedExitCode=0:0 ExitCode=0:0 
JobId=44 UserId=cy(1003) GroupId=lab(100) Name=x JobState=CANCELLED Partition=cpu TimeLimit=5 StartTime=2025-12-31T10:00:00 EndTime=2025-12-31T10:00:00 NodeList=(null) NodeCnt=0 ProcCnt=0 WorkDir=/ ReservationName= Tres=cpu=1 Account=lab QOS=normal WcKey= Cluster=unknown SubmitTime=2025-12-31T09:00:00 EligibleTime=unknown DerivedExitCode=0:0 ExitCode=0:0 
JobId=45 UserId=cy(1003) GroupId=lab(100) Name=x JobState=CANCELLED Partition=cpu TimeLimit=5
$$);
SELECT is(pg_temp.jobs('logged'), '41 ana 01:00:00 billing=3,cpu=2,mem=1024M,node=1, 42_1 bo 00:30:00 cpu=64,node=1, 44 cy',
          '... with the CPUs that each job really had');
SELECT results_eq($$SELECT account, time_limit FROM fairshare.job WHERE job_id = '41'$$, $$VALUES ('lab', interval '2 h')$$,
                  '... and a name cannot pose as a key');

-- Part of an sshare

\set columns 'Account|User|RawShares|NormShares|RawUsage|FairShare\nroot|||0.000000|900|\n'
SELECT alike(l.problems[1], 'rows are missing%' || sign || '%sshare -a%user "ana" has the factor%', name)
FROM (VALUES ('a user without her colleagues', '25% of its shares', E' a||1|1.000000|900|\n  a|ana|1|0.250000|900|0.250000\n'),
             ('a file cut by head', '50% of its shares', E' a||1|0.500000|900|\n  a|ana|1|1.000000|900|1.000000\n'),
             ('alone in her account', 'ranks among more', E' a||1|0.500000|900|\n  a|ana|1|1.000000|900|0.200000\n b||1|0.500000|0|\n'),
             ('and first of all', '0% of its usage', E' a||1|0.500000|0|\n  a|ana|1|1.000000|0|1.000000\n b||1|0.500000|900|\n'))
         v(name, sign, rows),
     pg_temp.load(name, :'columns' || rows) l;
SELECT is_empty($$SELECT FROM fairshare_rank(pg_temp.day(999), 'and first of all') WHERE user_name IS NOT NULL$$, 'none is ranked');
SELECT is(problems, '{}', 'the usage of a deleted user is no gap')
FROM pg_temp.load('deleted', :'columns' || E' a||1|1.000000|900|\n  a|ana|1|0.500000|100|0.500000\n  a|bo|1|0.500000|0|1.000000\n');

-- The algorithm

\set classic 'Account|User|RawShares|NormShares|RawUsage|EffectvUsage|FairShare\nroot|||1.000000|1000|1.000000|0.707107\n a||1|0.500000|900|0.900000|0.535887\n  a|ana|1|0.500000|900|0.900000|0.535887\n b||1|0.500000|100|0.100000|0.933033\n  b|bo|1|0.500000|100|0.100000|0.933033\n'
\set conf 'PriorityType=priority/multifactor\nPriorityDecayHalfLife=1-0\n'
SELECT pg_temp.load('classic', :'classic', 5);
SELECT is(round(fairshare::numeric, 6), 0.535887, 'a classic sshare is ranked so, with its dampening factor')
FROM fairshare_rank(pg_temp.day(5), 'classic') WHERE user_name = 'ana';
SELECT pg_temp.load('classic', :'conf', 9), pg_temp.load('conf first', :'conf', 9), pg_temp.load('conf first', :'classic', 5);
SELECT is(fairshare, 0.5::float8, 'a configuration overrules that: ' || name)
FROM unnest('{classic,conf first}'::text[]) name, fairshare_rank(pg_temp.day(5), name) WHERE user_name = 'ana';

SELECT is((pg_temp.load('prompt ' || n, prompt || E'sshare -a\n' || :'classic' || prompt || E'\n')).records, 5::bigint, 'a prompt: ' || prompt)
FROM unnest(ARRAY[U&'\279C  ~ ', '9:02 ana@login:~$ ']) WITH ORDINALITY p(prompt, n);

SELECT pg_temp.load('lone 1', E'JOBID|PARTITION|AGE\n1|2000|10\n'),
       pg_temp.load('lone 2', E'JOBID|PARTITION|PRIORITY|AGE\n2|2000|2011|10\n3|2080|10|10\n');
SELECT results_eq($$SELECT partition, partition_factor::int FROM fairshare.reported_priority WHERE cluster ~ '^lone \d' ORDER BY job_id$$,
    $$VALUES ('', 2000), ('', 2000), ('2080', NULL)$$, 'a number before the terms is a partition''s name only if the priority lacks it');

SELECT is((pg_temp.load('no start', $$JobID|User|Account|Start|End|Elapsed|AllocCPUS
1|ana|lab||2026-01-01T10:00:00Z|02:00:00|4
2|ana|lab||2026-01-01T10:00:00Z|00:00:00|4
3|ana|lab|||02:00:00|4
$$)).rejected, 1::bigint, 'a job that ran, but has no time at all, is rejected');
SELECT is(pg_temp.jobs('no start'), '1 ana 02:00:00 cpu=4, 2 ana', 'a Start that was lost follows from End and Elapsed');

SELECT pg_temp.load('expedited', E'JobID|User|Account|Start|End|Elapsed|AllocCPUS|State\n1|ana|lab|2026-01-01T10:00:00Z|Unknown|00:00:00|4|EXPEDITING\n');
SELECT is(start_time, NULL, 'the expected start of an expedited job is not a start') FROM fairshare.job WHERE cluster = 'expedited';

SELECT pg_temp.load('blank keys', 'JobId=1 UserId=ana(1) Name=x JobState=COMPLETED Partition=p TimeLimit=5 StartTime=2025-12-01T10:00:00 '
    'EndTime=2025-12-01T11:00:00 NodeList=n1 NodeCnt=1 ProcCnt=2 WorkDir=/ ReservationName= Tres=cpu=1 Account= QOS= Cluster= '
    || E'SubmitTime=2025-12-01T09:00:00 EligibleTime=2025-12-01T09:00:00\n');
SELECT is((account, qos, reservation)::text, '("(none)",,)', 'a key of the completion log that is blank has no value')
FROM fairshare.job WHERE cluster = 'blank keys';

-- Federations

SELECT is((l.cluster, l.records, l.rejected, l.problems[1] ~ '"sibling".*--local')::text, '(home,1,1,t)', 'a sibling''s row is not mixed in: ' || l.format)
FROM unnest(ARRAY[E'JOBID|CLUSTER|PRIORITY|AGE\n1|home|5|5\n2|sibling|5|5\n', E'CLUSTER|JOBID|USER|ST\nhome|1|ana|PD\nsibling|2|bo|PD\n',
                  '{"jobs": [{"job_id": 1, "job_state": "PENDING", "cluster": "home"}, {"job_id": 2, "job_state": "PENDING", "cluster": "sibling"}]}']) file,
     pg_temp.load('home', file) l;
SELECT pg_temp.refuses(E'NODELIST|CLUSTER|CPUS|STATE\na|home|4|idle\nb|sibling|8|idle\n', '%"sibling"%--local%', '... nor are its nodes');
SELECT is((pg_temp.load('home', E'NODELIST|CLUSTER|CPUS|STATE\na|N/A|4|idle\n')).cluster, 'home', 'N/A names no cluster');

SELECT * FROM finish();
ROLLBACK;
