-- The values in sacct's table.
BEGIN;
SELECT no_plan();
\i test/loading.sql

-- Free text

SELECT is(pg_temp.table_outcome('JobID|JobName|User|State', '41|sort | uniq|ana|FAILED'), '1: ana=100', 'a name may hold the delimiter');
SELECT is(pg_temp.runs('state'), 'FAILED', 'and no column shifts');
SELECT alike(pg_temp.table_outcome('JobID|JobName|User|Comment', '41|a|bo|ana|/x', '42|a|ana|/x'),
             '1: ana=100; line 2: % several columns of free text %', 'an uncertain split is reported');
SELECT is(pg_temp.table_outcome('JobID|User|JobName|WorkDir|State', '41|ana|a|b|/x|FAILED'), '1: ana=100',
          'it is no matter which of two neighbours had the delimiter');
SELECT is(pg_temp.table_outcome('JobID|JobName|User|State', '42|first', '', 'half|ana|COMPLETED', '43|a\nb|bo|FAILED'),
          '2: ana=100 bo=100', 'a name may hold line breaks');
SELECT is(pg_temp.table_outcome('JobID|JobName|User|State', '42|a|b', 'c|ana|COMPLETED'), '1: ana=100', 'or both');
SELECT alike(pg_temp.table_outcome('JobID|JobName', '42|first', 'half', '43|x'), '2: ana=200; line 3: % free text %',
             'the rest of a name in the last column is no job');
SELECT is(pg_temp.table_outcome('JobID|JobName|User|State', '42|first', '43|x|bo|FAILED'),
          '1: bo=100; line 2: the row has 6 fields, not 8', 'half a row does not swallow the next');
SELECT is(pg_temp.outcome(pg_temp.bytes('JobID|Account|User|Start|End|NCPUS|JobName') || '1|b\303\274ro|ana|100|200|1|caf\351\377\012'),
          '1: ana=100', 'a name may hold any bytes');
SELECT is(pg_temp.runs('account'), 'büro', 'good UTF-8 is kept');
SELECT alike(pg_temp.outcome(pg_temp.bytes('JobID|Account|User|Start|End|NCPUS') || '1|lab|ren\351|100|200|1'),
             U&'1: ren\FFFD=100; line 2: %--encoding', 'a bad byte in a name that is kept is replaced, and said so');
SELECT pg_temp.forget();
SELECT FROM fairshare_load(pg_temp.bytes('JobID|Account|User|Start|End|NCPUS') || '1|lab|ren\351|100|200|1', encoding => 'cp1252');
SELECT is(pg_temp.runs('user_name'), 'rené', 'another encoding can be named');
SELECT is(pg_temp.table_outcome('JobID|Comment|JobName|User', '1|{"a":"x,y=1"}|"half open|ana', '2||x"|bo'), '2: ana=100 bo=100',
          'quotes are plain text');

-- Job ids

SELECT is(pg_temp.table_outcome('JobID|User|TotalCPU|MaxRSS', '50|ana|00:00:00|', '50.batch||05:30.250|2G', '50.extern||00:00:00|0',
                                '50.interactive|||', '50.0||00:01:00|1024K'), '1: ana=100', 'steps are not charged');
SELECT is(pg_temp.runs('(total_cpu, max_rss)'), '(00:06:30.25,2147483648)', 'they give TotalCPU and the highest MaxRSS');
SELECT is(pg_temp.table_outcome('JobID|User|MaxRSS', '50.0||1K', '50|ana|', '51|ana|', '51||2K'), '2: ana=200',
          'a spreadsheet may put a step first, or drop its ".0"');
SELECT is(pg_temp.runs('max_rss'), '1024 2048', 'and it still counts for its job');
SELECT is(pg_temp.table_outcome('JobID|JobIDRaw', '51_3|54', '52+0|52', '52+1|53', '52+1.0|53.0'), '3: ana=300',
          'array tasks and the parts of a heterogeneous job are each charged');
SELECT is(pg_temp.runs('(job_id, raw_job_id)'), '(52+0,52) (52+1,53) (51_3,54)', 'under both their ids');
SELECT is(pg_temp.table_outcome('JobID|Start|End', '51_[4-9%2]|Unknown|Unknown', '51_[1,5-7]|None|Unknown',
                                '52_[' || repeat('1,', 9000) || '2]|None|Unknown'), '3: none', 'waiting tasks cost nothing');
SELECT is(pg_temp.table_outcome('JobID|User', '7.0|ana', '7.0|', '8.0|ana') || ' ' || pg_temp.runs('job_id'), '2: ana=200 7 8',
          'a data frame may write a job like a step');
SELECT is(pg_temp.table_outcome('JobID', '1.23E+07', '7x'),
          '0: none; line 2: JobID "1.23E+07" is not a job id; line 3: JobID "7x" is not a job id', 'a mangled id is reported');
SELECT is(pg_temp.outcome(pg_temp.bytes(
    '       JobID    Account      User      Start        End      NCPUS      State ',
    '------------ ---------- --------- ---------- ---------- ---------- ---------- ',
    '5100234_17          lab       ana 1740823200 1740823300          2 CANCELLED+ ',
    '5100234_17.+        lab           1740823200 1740823300          2 CANCELLED+ ',
    '5100234_123+        lab       ana 1740823200 1740823300          2  COMPLETED ',
    '7                   lab visiting+ 1740823200 1740823300          2  COMPLETED ',
    '8                   lab        bo 1740823200 1740823300          1 OUT_OF_ME+ ')),
    '2: ana=200 bo=100; line 5: JobID "5100234_123+" is cut short; export with sacct -P; '
    'line 6: User "visiting+" is cut short; export with sacct -P', 'what a fixed width has cut is reported');
SELECT is(pg_temp.runs('state'), 'CANCELLED OUT_OF_MEMORY', 'except a state');

-- Times

SELECT is(pg_temp.table_outcome('JobID|Start|End|State', '1|None|1740823200|CANCELLED by 1007', '2|Unknown|Unknown|PENDING'),
          '2: none', 'a job that never ran costs nothing');
SELECT is(pg_temp.runs('state'), 'CANCELLED PENDING', 'a state loses its tail');
SELECT is(pg_temp.table_outcome('JobID|Start|End|State', '1|2025-12-31T23:00:00|Unknown|RUNNING'), '1: ana=3600',
          'an open run is charged until the export');
SELECT is(pg_temp.table_outcome('JobID|Start|End|Elapsed|Suspended|State', '1|2025-12-31T22:00:00|Unknown|00:10:00|00:01:00|RUNNING'),
          '1: ana=660', 'or as far as Elapsed and Suspended reach');
SELECT is(pg_temp.table_outcome('JobID|End|Elapsed|State', '1|Unknown|00:10:00|CANCELLED'), '1: ana=600', 'a run that is over ends there');
SELECT is(pg_temp.runs('end_time - start_time'), '00:10:00', 'although End was Unknown');
SELECT is(pg_temp.table_outcome('JobID|Timelimit|TimelimitRaw', '1|Partition_Limit|Partition_Limit', '2|UNLIMITED|UNLIMITED', '3||',
                                '4||90', '5|2-03:04:05|'), '5: ana=500', 'any time limit loads');
SELECT is(pg_temp.runs('extract(epoch FROM time_limit)::int'), 'null null null 5400 183845', 'and none is 0');

SELECT is(pg_temp.table_outcome('JobID|Start|End', '1|' || spelling || '|2025-03-14T10:01:40'), '1: ana=100', spelling)
FROM unnest(ARRAY['2025-03-14T10:00:00', '2025-03-14T11:00:00+0100', '1741946400', '1741946400.0', '2025-03-14 10:00:00.000Z',
                  '2025-03-14 05:00:00 -05', '2025/03/14 10:00', '14.03.2025 10:00:00', '3/14/2025 10:00:00 AM',
                  '14-Mar-2025 10:00:00', 'Fri Mar 14 10:00:00 2025', '20250314100000', '20250314T110000+0100',
                  '2025-03-14_10:00:00']) spelling;
SELECT alike(pg_temp.table_outcome('JobID|Start', '1|' || spelling), '%line 2: % a date alone%', 'a date is not its midnight: ' || spelling)
FROM unnest(ARRAY['2025-03-14', '3/14/2025', '20250314']) spelling;
SELECT pg_temp.forget();
SELECT is(rejected, 1::bigint, 'an abbreviation of another zone is rejected')
FROM fairshare_load(pg_temp.bytes('JobID|Account|User|Start|End|NCPUS', '1|lab|ana|Sun Oct 26 02:30:00 CEST 2025|Sun Oct 26 02:10:00 CET 2025|1',
                                  '2|lab|ana|2025-10-26 01:00:00 EST|NaT|1', '3|lab|ana|NA|NaT|1'), time_zone => 'Europe/Berlin');
SELECT is(pg_temp.runs('end_time - start_time'), '00:40:00 null', 'one of the cluster''s zone says which hour is meant');
SELECT is(pg_temp.table_outcome('JobID|State|End', '1|COMPLETED|', '2|FAILED|1740823300'),
          '1: ana=100; line 2: job 1 is COMPLETED, but has neither End nor Elapsed', 'an ended run is not charged up to now');
SELECT is(pg_temp.table_outcome('JobID|Start', '1|03/04/2025 10:00:00'),
          'ERROR 22007: the date "03/04/2025 10:00:00" is ambiguous: day and month could be swapped', 'a swappable date is refused');
SELECT is(pg_temp.table_outcome('JobID|Start', '1|' || spelling), format('0: none; line 2: Start "%s" is not a time', spelling), spelling)
FROM unnest(ARRAY['2025-02-30T10:00:00', '2025-03-01T25:00:00', 'Ystday 10:00', '1740823200000', '-5']) spelling;
SELECT alike(pg_temp.outcome(pg_temp.completed('JobID|Start', '1|2025-03-01T10:00:00'), NULL), 'ERROR 22009: %--time-zone%',
             'a local time needs a zone');
SELECT alike(pg_temp.outcome(pg_temp.completed('JobID', '1'), zone), 'ERROR 22023: time zone % is not recognized', zone)
FROM unnest(ARRAY['Europe/Atlantis', '+02:00']) zone;
SELECT is(pg_temp.outcome(pg_temp.completed('JobID|Start|End|Elapsed', '1|2025-10-26T01:30:00|2025-10-26T02:30:00|02:00:00',
                                            '2|2025-10-26T01:30:00|2025-10-26T02:30:00|01:00:00',
                                            '3|2025-10-26T02:50:00|2025-10-26T02:10:00|00:20:00',
                                            '4|2025-03-30T01:30:00|2025-03-30T03:30:00|01:00:00'), 'Europe/Berlin'),
          '4: ana=15600', 'Elapsed settles the repeated hour');
SELECT is(pg_temp.runs('end_time::time'), '01:30:00 00:30:00 01:10:00 01:30:00', 'to the right pass');
SELECT is(pg_temp.table_outcome('JobID|Start|End|Elapsed', '1|200|191|', '2|100|200|-0:00:09', '3|100|9000000000|'),
          '0: none; line 2: job 1 ends 9 seconds before it starts; line 3: Elapsed "-0:00:09" is not a length of time; '
          'line 4: job 3 has a time outside the years 1970 to 2105', 'usage is never negative or endless');

-- Durations, units and TRES

SELECT is(pg_temp.table_outcome('JobID|Elapsed|ElapsedRaw', '1|2-03:04:05|', '2|01:00:00|', '3||7'), '3: ana=187452', 'Elapsed stands in for End');
SELECT is(pg_temp.table_outcome('JobID|NCPUS|NNodes|ReqMem', '1|8|2|4Gn', '2|8|2|4Gc', '3|8|2|4G', '4|8|2|0n', '5|8|2|0c', '6|8|1|2147486648Mn'),
          '6: ana=4800', 'counts stand in for AllocTRES');
SELECT is(pg_temp.runs($$fairshare_tres(req_tres, 'mem')$$), '8192 32768 4096 0 0 24000', 'ReqMem is for each node, each CPU or the job');
SELECT is(pg_temp.table_outcome('JobID|AllocTRES', '1|mem=62.50G,cpu=1', '2|cpu=1,energy=18446744073709551614,mem=1.50T'), '2: ana=200', 'suffixes load');
SELECT is(pg_temp.runs('alloc_tres'), 'cpu=1,mem=64000M cpu=1,mem=1572864M', 'in one spelling');
SELECT is(pg_temp.table_outcome('JobID|AllocCPUS|Elapsed|TotalCPU', '1|4|01:00:00|00:10:00'), '1: ana=14400', 'what was held counts');
SELECT is(pg_temp.table_outcome('JobID|User|AllocTRES|AllocCPUS|ReqGRES', '1|ana|cpu=8,node=2|8|', '2|bo|billing=40,cpu=4|4|gpu:1',
                                '3|cy|cpu=4|4|', '4|di|billing=2.5|1|', '5|ed||2|'),
          '5: ana=800 bo=4000 cy=400 di=250 ed=200', 'the rate is billing, else the CPUs of all nodes');
SELECT is(pg_temp.table_outcome('JobID|AllocTRES', '1|gres/gpu=2,gres/gpu:zx1=2', '2|gres/gpu:zx1=1,gres/gpu:zx2.5g=2', '3|gres/gpumem=8G'),
          '3: none', 'GPUs load');
SELECT is(pg_temp.runs($$fairshare_tres(alloc_tres, 'gres/gpu')$$), '2 3 0', 'and count once');
SELECT is(pg_temp.table_outcome('JobID|Partition|AllocTRES', '1|gpu|cpu=4,mem=32G,gres/gpu=1'), '1: ana=400', 'without weights only CPUs count');
SELECT is(pg_temp.usage('PartitionName=gpu TRESBillingWeights="CPU=1,Mem=0.25G,GRES/gpu=8"'), 'ana=2000', 'weights price the rest');
SELECT is(pg_temp.usage('PriorityFlags=MAX_TRES; PartitionName=gpu TRESBillingWeights="cpu=1,mem=0.25g,gres/GPU=8"'), 'ana=800', 'or its largest part');
SELECT is(pg_temp.table_outcome('JobID|AllocTRES|NCPUS', '1|cpu=-4|', '2|cpu|', '3||many'),
          '0: none; line 2: AllocTRES "cpu=-4" is not valid: a value is negative; '
          'line 3: AllocTRES "cpu" is not valid: an entry is not of the form name=value; line 4: NCPUS "many" is not a count',
          'a bad size is reported');

-- States and runaways

SELECT is(pg_temp.table_outcome('JobID|State', '1|FAILED', '2|TIMEOUT', '3|OUT_OF_MEMORY', '4|NODE_FAIL', '5|PREEMPTED', '6|DEADLINE', '7|FROZEN'),
          '7: ana=700', 'a run is charged however it ended');
SELECT is(pg_temp.table_outcome('JobID|User|NCPUS|Timelimit|State|Start|End|Elapsed',
                                '60|ana|4|1-00:00:00|RUNNING|2024-11-01T00:00:00|Unknown|400-00:00:00',
                                '61|bo|1|01:00:00|RUNNING|2025-12-31T22:00:00|Unknown|01:00:05'),
          '2: ana=345600 bo=3605', 'a runaway is charged to its limit, and a run just over it in full');

-- Empty and broken files

SELECT is(pg_temp.table_outcome('JobID', '1'), '1: ana=100', 'one job is loaded');
SELECT is((pg_temp.load(file)).records, 0::bigint, 'no jobs: ' || name)
FROM (VALUES ('no bytes', ''::bytea), ('blank lines', pg_temp.bytes('', ' ')), ('a header', pg_temp.completed('JobID')),
             ('and dashes', pg_temp.bytes('JobID User Account Start End NCPUS', '----- ---- ------- ----- --- -----')),
             ('JSON', '{"jobs":[]}')) f (name, file);
SELECT is(pg_temp.usage(), 'ana=100', 'and it stays');
SELECT is(pg_temp.outcome(pg_temp.bytes(message), columns => columns), format('ERROR 22P04: the file is not a Slurm export: "%s"', message), message)
FROM unnest(ARRAY['Slurm accounting storage is disabled', 'sacct: fatal: Bad job/step specified']) message,
     unnest(ARRAY[NULL, 'JobID,User,Account,Start,End,NCPUS']) columns;
SELECT is(pg_temp.table_outcome('JobID', '1', 'sacct: error: slurmdbd: Connection timed out'),
          '1: ana=100; line 3: the command failed: sacct: error: slurmdbd: Connection timed out', 'an error among the rows is reported');
SELECT is(pg_temp.outcome(pg_temp.completed('JobID', '1') || 'lab|ana|17408'), '1: ana=100; line 3: the row has 3 fields, not 6',
          'half a last line is reported');
SELECT alike(pg_temp.outcome(pg_temp.completed('JobID|AllocTRES', '1|cpu=1,node=1') || 'lab|ana|100|200|2|cpu=4'),
             '1: ana=100; line 3: the file ends in the middle of AllocTRES%', 'even if it has all its fields');
SELECT is((pg_temp.load(pg_temp.completed('JobID|' || name, '1|' || whole)
                        || convert_to(rtrim(split_part(convert_from(pg_temp.completed('JobID|' || name, '2|' || last), 'UTF8'), E'\n', 2)), 'UTF8'))).rejected,
          cut::int::bigint, format('a last %s "%s" is %s', name, last, CASE WHEN cut THEN 'cut' ELSE 'whole' END))
FROM (VALUES ('End', '2025-03-14T10:30:00', '2025-03-14T10:3', true), ('End', '2025-03-14T10:30:00', '2025-03-14T10:30:0', true),
             ('Start', '1740823200', '174082', true), ('Elapsed', '10:00:00', '10:00', true),
             ('End', '2025-03-14T10:30:00+0100', '2025-03-14T10:30:00', false), ('End', '2025-03-14T10:30:00', '1741946400', false),
             ('End', '2025-03-14 10:30', '2025-03-14 10:31', false), ('ElapsedRaw', '1000', '10', false)) v (name, whole, last, cut);
SELECT is(pg_temp.table_outcome('JobID|User|Account', '1||lab', '2|ana|'),
          '1: ana=100; line 2: job 1 has no user; line 3: job 2 has no account, and is kept under "(none)"', 'so is a missing name');
SELECT results_eq('SELECT line, rejected, content FROM fairshare.load_problem WHERE load_id = (SELECT max(id) FROM fairshare.load) ORDER BY number',
                  $$VALUES (2::bigint, true, '1740823200|1740823300|1|1||lab'), (3, false, '1740823200|1740823300|1|2|ana|')$$,
                  'load_problem keeps the lines');
SELECT is(pg_temp.outcome(pg_temp.bytes('JobID|State|Start|End', '1|FAILED|100|200')),
          'ERROR 42703: the job file lacks columns that usage is computed from: User; Account; AllocTRES or a CPU count',
          'missing columns are named');

SELECT is(pg_temp.table_outcome('JobID|Account|User', '1|lab|new', '2|gone|ana'), '2: ana=100 new=100', 'jobs load without a tree');
INSERT INTO fairshare.association (cluster, account, user_name, parent_account)
VALUES ('default', 'root', NULL, NULL), ('default', 'lab', NULL, 'root'), ('default', 'lab', 'ana', NULL);
SELECT results_eq($$SELECT account, user_name, round(raw_usage) FROM fairshare_rank('2026-01-02', what_if => 'PriorityDecayHalfLife=0 PriorityCalcPeriod=0')$$,
                  $$VALUES ('root', NULL, 200::float8), ('lab', NULL, 100), ('lab', 'ana', 0)$$,
                  'with one, those of strangers go to the nearest known ancestor');

SELECT * FROM finish();
ROLLBACK;
