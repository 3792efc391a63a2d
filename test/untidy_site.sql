-- The sound site with awkward names, and with something for every audit and panel to show.
\i test/sound_site.sql
\o /dev/null
CREATE TEMP TABLE awkward AS SELECT * FROM unnest(ARRAY['o''brien; --', '=1+1']) name;
INSERT INTO fairshare.association (cluster, account, user_name, parent_account, shares, grp_tres_mins, valid_from)
SELECT 'c', v.*, now() - interval '100 days' FROM awkward, LATERAL (VALUES
    (name, NULL, 'root', 1, 'cpu=100000'), (name, name, NULL, 1, NULL), (name || ' lab', NULL, name, 1, NULL),
    ('bio', name, NULL, 1, NULL), ('chem', name, NULL, 0, NULL)) v;
INSERT INTO fairshare.association (cluster, account, user_name, valid_from) SELECT 'c', name || ' lab', name, pg_temp.ago(2) FROM awkward;
SELECT pg_temp.run(name, name, pg_temp.ago(20), '5 hours', 'cpu=8,mem=8G,gres/gpu=1'), pg_temp.run('ghost', name, pg_temp.ago(3), '1 hour'),
    pg_temp.run(name, name, pg_temp.ago(100), NULL)
FROM awkward;
UPDATE fairshare.job SET total_cpu = '1 hour', max_rss = 1e9 WHERE alloc_tres LIKE '%mem%';
UPDATE fairshare.job SET time_limit = '1 hour' WHERE end_time IS NULL;
INSERT INTO fairshare.reported_share (cluster, line, account, user_name, raw_usage, fairshare)
SELECT cluster, row_number() OVER (), account, user_name, raw_usage, fairshare FROM fairshare_rank();
UPDATE fairshare.cluster SET data_through = pg_temp.ago(1);
\o
