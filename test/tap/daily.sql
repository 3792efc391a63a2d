-- fairshare.daily equals the engine's answer for each day, whatever has changed since it was stored.
BEGIN;
SELECT no_plan();
\i test/sound_site.sql
SET LOCAL client_min_messages = error;

CREATE FUNCTION pg_temp.near(a float8, b float8, tolerance float8 DEFAULT 1e-9) RETURNS boolean LANGUAGE sql
RETURN coalesce(abs(a - b) <= tolerance * greatest(abs(b), 1), a IS NULL AND b IS NULL);

-- The rows that differ from a ranking at the day's end, or from the report on that day.
CREATE TEMP VIEW wrong AS
SELECT day, association_key FROM (SELECT * FROM fairshare.daily WHERE cluster = 'c') d FULL JOIN (
    SELECT days.day, r.*, e.billing_hours, e.cpu_hours, e.gpu_hours
    FROM (SELECT DISTINCT day, as_of FROM fairshare.daily WHERE cluster = 'c') days,
        fairshare_rank(days.as_of, 'c') r,
        LATERAL (SELECT * FROM fairshare_entitlement(days.day, least(days.day + 1, now()), 'c') OFFSET 0) e
    WHERE e.association_key = r.association_key
) x USING (day, association_key)
WHERE NOT (pg_temp.near(d.raw_usage, x.raw_usage) AND pg_temp.near(d.fairshare, x.fairshare) AND d.rank IS NOT DISTINCT FROM x.rank
    AND pg_temp.near(d.norm_usage, coalesce(x.norm_usage, d.norm_usage)) AND pg_temp.near(d.level_fs, nullif(x.level_fs, 'Infinity'), 1e-6)
    AND pg_temp.near(d.billing_hours, x.billing_hours) AND pg_temp.near(d.cpu_hours, x.cpu_hours) AND pg_temp.near(d.gpu_hours, x.gpu_hours));

CREATE FUNCTION pg_temp.after(change text, name text, days integer) RETURNS SETOF text LANGUAGE plpgsql AS $$
BEGIN
    EXECUTE change;
    RETURN NEXT is(fairshare.extend_daily(now(), 'c'), days::bigint, name || ': only the days that it bears on are computed');
    RETURN NEXT is_empty('TABLE wrong', name || ': every day is right');
END
$$;

SELECT pg_temp.run('bio', 'ana', pg_temp.ago(10), '36 hours', 'cpu=2,gres/gpu=1') \g /dev/null
SELECT is_empty('TABLE wrong', 'before any refresh the days are computed on demand');
CREATE TEMP TABLE live AS TABLE fairshare.daily;
SELECT fairshare_refresh() \g /dev/null
SELECT results_eq('SELECT min(day), max(day), count(*) FROM fairshare.daily_day', 'VALUES (current_date - 40, current_date, 41::bigint)',
    'a refresh backfills from the first job to today');
SELECT bag_eq('TABLE fairshare.daily', 'TABLE live', 'stored and computed days are the same');
SELECT results_eq($$SELECT current_date - day, billing_hours, cpu_hours, gpu_hours FROM fairshare.daily
        WHERE user_name = 'ana' AND gpu_hours > 0 ORDER BY day$$,
    'VALUES (10, 144::float8, 24::float8, 12::float8), (9, 288, 48, 24)', 'a run is split at midnight');

SELECT pg_temp.after('SELECT', 'nothing new', 0);
SELECT pg_temp.after($$SELECT pg_temp.run('chem', 'cy', pg_temp.ago(5), '1 s')$$, 'a late job of one second', 6);
SELECT pg_temp.after($$UPDATE fairshare.job SET start_time = start_time + '1 day', end_time = end_time + '1 day'
    WHERE start_time = pg_temp.ago(5)$$, 'a job moved by a day', 6);
SELECT pg_temp.after($$UPDATE fairshare.job SET start_time = start_time + '1 hour', end_time = end_time + '1 hour'
    WHERE start_time = pg_temp.ago(10)$$, 'a job moved by an hour', 11);
SELECT pg_temp.after('SELECT fairshare.repack()', 'a repack', 0);
SELECT pg_temp.after($$UPDATE fairshare.job SET user_name = 'di' WHERE start_time = pg_temp.ago(4)$$, 'a job given to another user', 5);
SELECT pg_temp.after($$DELETE FROM fairshare.job WHERE start_time = pg_temp.ago(4)$$, 'a job deleted', 5);
SELECT pg_temp.after($$SELECT pg_temp.run('bio', 'bo', pg_temp.ago(20), NULL)$$, 'a long open run', 21);
SELECT pg_temp.after($$UPDATE fairshare.job SET end_time = now() WHERE end_time IS NULL$$, 'its end', 0);
SELECT pg_temp.after($$UPDATE fairshare.association SET valid_until = pg_temp.ago(6) WHERE user_name = 'di';
    INSERT INTO fairshare.association (cluster, account, user_name, shares, valid_from, valid_until)
    VALUES ('c', 'chem', 'di', 50, pg_temp.ago(6), pg_temp.ago(5)), ('c', 'chem', 'di', 1, pg_temp.ago(5), 'infinity')$$,
    'shares that differed for one day', 1);
SELECT pg_temp.after($$UPDATE fairshare.association SET valid_until = pg_temp.ago(3) WHERE user_name = 'bo' OR account = 'chem' AND user_name IS NULL;
    INSERT INTO fairshare.association (cluster, account, user_name, parent_account, valid_from)
    VALUES ('c', 'chem', NULL, 'bio', pg_temp.ago(3)), ('c', 'bio', 'new', NULL, pg_temp.ago(3))$$,
    'a user replaced and an account moved', 4);
SELECT pg_temp.after($$UPDATE fairshare.setting SET valid_until = pg_temp.ago(7) WHERE name = 'PriorityDecayHalfLife';
    INSERT INTO fairshare.setting (cluster, name, value, valid_from) VALUES ('c', 'PriorityDecayHalfLife', '1-0', pg_temp.ago(7))$$,
    'another half-life', 8);
SELECT pg_temp.after($$SELECT pg_temp.run('late', 'eve', pg_temp.ago(8), '1 hour')$$, 'a job of an unknown account', 9);
SELECT pg_temp.after($$INSERT INTO fairshare.association (cluster, account, parent_account, valid_from) VALUES ('c', 'late', 'bio', pg_temp.ago(2))$$,
    'the account, once it is known', 9);
SELECT pg_temp.after($$SELECT fairshare_reset_usage('bio', 'ana', pg_temp.ago(6))$$, 'a reset', 7);
SELECT pg_temp.after($$INSERT INTO fairshare.override (cluster, change) VALUES ('c', 'PriorityFlags=NO_FAIR_TREE')$$, 'an override', 41);
SELECT pg_temp.after($$SELECT pg_temp.run('bio', 'ana', pg_temp.ago(45), '1 hour')$$, 'a job before the first day', 46);
SELECT is((SELECT min(day) FROM fairshare.daily), current_date - 45, 'the days now begin with it');

-- Random changes, some of them packed before the refresh
CREATE FUNCTION pg_temp.stale_rows_after_changes(rounds integer) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    stale bigint := 0;
    victim text;
    moment timestamptz;
BEGIN
    PERFORM setseed(0.7);
    FOR round IN 1..rounds LOOP
        victim := job_id FROM (SELECT job_id FROM fairshare.job WHERE start_time > pg_temp.ago(45) ORDER BY job_id::integer) j ORDER BY random() LIMIT 1;
        moment := pg_temp.ago(1 + (random() * 30)::integer) + (random() * 3)::integer * interval '4 hours';
        CASE round % 6
            WHEN 0 THEN DELETE FROM fairshare.job WHERE job_id = victim;
            WHEN 1 THEN UPDATE fairshare.job SET alloc_tres = 'gres/gpu=1,cpu=' || round WHERE job_id = victim;
            WHEN 2 THEN UPDATE fairshare.job SET end_time = NULL, last_seen = start_time + '30 hours' WHERE job_id = victim;
            WHEN 3 THEN UPDATE fairshare.job SET start_time = moment, end_time = moment + '12 hours' WHERE job_id = victim;
            ELSE PERFORM pg_temp.run('chem', 'cy', moment, (random() * 200000)::integer * interval '1 s');
        END CASE;
        IF random() < 0.5 THEN
            PERFORM fairshare.repack();
        END IF;
        PERFORM fairshare.extend_daily(now(), 'c');
        stale := stale + count(*) FROM fairshare.daily d FULL JOIN fairshare.daily_rows('c') l USING (day, association_key)
            WHERE NOT (pg_temp.near(d.raw_usage, l.raw_usage) AND pg_temp.near(d.cpu_hours, l.cpu_hours) AND pg_temp.near(d.gpu_hours, l.gpu_hours));
    END LOOP;
    RETURN stale;
END
$$;
SELECT is(pg_temp.stale_rows_after_changes(48), 0::bigint, 'no random change leaves a stale row');

CALL pg_temp.attach();
SELECT pg_temp.after('SELECT', 'the same jobs, attached', 0);
SELECT pg_temp.after($$INSERT INTO site_job (account, user_name, start_time, end_time, alloc_tres)
    VALUES ('bio', 'ana', pg_temp.ago(1), pg_temp.ago(1) + '1 hour', 'cpu=1')$$, 'a late job in the attached table', 2);
SELECT pg_temp.after('DELETE FROM fairshare.association', 'no tree', 46);
SELECT pg_temp.after($$INSERT INTO site_job (account, user_name, start_time, end_time, alloc_tres)
    VALUES ('art', 'eve', pg_temp.ago(1), pg_temp.ago(1) + '1 hour', 'cpu=1')$$, 'a new user, who is in every day''s tree', 46);

SELECT fairshare.extend_daily(pg_temp.ago(9), 'c') \g /dev/null
SELECT is((SELECT max(as_of) FROM fairshare.daily), pg_temp.ago(9), 'a refresh of the past ends there');
SELECT pg_temp.after('SELECT', 'and the next one goes on from there', 10);

-- More associations than a block holds, on a real tree, over the end of summer time
\set recording campus
\i test/recording.sql
INSERT INTO fairshare.association (cluster, account, user_name, valid_from)
SELECT 'lab', 'root', 'extra' || n, (SELECT min(valid_from) FROM fairshare.association) FROM generate_series(1, 300) n;
SELECT fairshare.extend_daily(:'as_of', 'lab') \g /dev/null
SELECT bag_eq($$SELECT as_of, association_key, round(raw_usage), rank, fairshare FROM fairshare.daily WHERE cluster = 'lab'$$,
    $$SELECT as_of, association_key, round(raw_usage), rank, fairshare FROM fairshare.daily_day d, fairshare_rank(as_of, 'lab') WHERE d.cluster = 'lab'$$,
    'a recorded site''s days are its rankings');
SELECT is_empty(format($$SELECT FROM fairshare.daily_day WHERE cluster = 'lab' AND as_of < %L
    AND as_of AT TIME ZONE %L <> day + time '23:59:59'$$, :'as_of', :'time_zone'), 'days end at local midnight');
SELECT is((SELECT sum(cpu_hours)::numeric(20, 6) FROM fairshare.daily WHERE cluster = 'lab' AND account = 'root' AND user_name IS NULL),
    (SELECT sum(cpu_hours)::numeric(20, 6) FROM fairshare.job_charge WHERE cluster = 'lab'), 'and no hour is lost or counted twice');

UPDATE fairshare.cluster SET time_zone = 'Asia/Tokyo' WHERE name = 'c';
SELECT fairshare.extend_daily(now(), 'c') \g /dev/null
SELECT is_empty($$SELECT FROM fairshare.daily WHERE cluster = 'c' AND as_of < now() - interval '1 s'
    AND as_of AT TIME ZONE 'Asia/Tokyo' <> day + time '23:59:59'$$, 'another time zone moves every day');

SELECT fairshare_purge(timestamptz :'as_of' - interval '3 days', 'lab'), fairshare_refresh(:'as_of') \g /dev/null
SELECT is((SELECT min(day) FROM fairshare.daily WHERE cluster = 'lab'), (timestamptz :'as_of' AT TIME ZONE :'time_zone')::date - 2,
    'the days before a purge are dropped');

DELETE FROM fairshare.cluster WHERE name = 'c';
SELECT fairshare_refresh(:'as_of') \g /dev/null
SELECT set_eq('SELECT cluster FROM fairshare.daily_block', ARRAY['lab'], 'a cluster that is gone leaves no days behind');

SELECT * FROM finish();
ROLLBACK;
