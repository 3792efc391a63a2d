# A reader's ranking equals a scan's in its own snapshot, however writers and repacks interleave.

setup
{
    INSERT INTO fairshare.association (cluster, account, user_name) VALUES ('c', 'root', 'u');
    INSERT INTO fairshare.setting (cluster, name, value) VALUES ('c', 'PriorityDecayHalfLife', '0');
    CREATE PROCEDURE add_job(cpus int) LANGUAGE sql AS $$
        INSERT INTO fairshare.job (cluster, job_id, account, user_name, start_time, end_time, alloc_tres)
        VALUES ('c', cpus, 'root', 'u', '2026-01-01 00:00:00Z', '2026-01-01 00:00:01Z', 'cpu=' || cpus)
    $$;
    CREATE VIEW both_ways AS
    SELECT (SELECT raw_usage FROM fairshare_rank('2026-02-01Z') WHERE user_name = 'u') AS packed,
           (SELECT coalesce(sum(job_id::int), 0) FROM fairshare.job) AS scanned;
    CALL add_job(1);
    CALL add_job(2);
    CALL add_job(4);
    DELETE FROM fairshare.job WHERE job_id = '1';
}

teardown
{
    DROP VIEW both_ways;
    DROP PROCEDURE add_job;
    TRUNCATE fairshare.job, fairshare.association, fairshare.setting;
}

session writer
step begin_w { BEGIN; }
step insert { CALL add_job(8); }
step delete { DELETE FROM fairshare.job WHERE job_id = '2'; }
step truncate { TRUNCATE fairshare.job; }
step repack_w { CALL add_job(16); DO 'BEGIN PERFORM fairshare.repack(); END'; }
step share { UPDATE fairshare.association SET shares = 3; }
step commit_w { COMMIT; }
step abort_w { ROLLBACK; }

session packer
step begin_p { BEGIN; }
step snapshot_p { BEGIN ISOLATION LEVEL REPEATABLE READ; DO 'BEGIN PERFORM 1; END'; }
step repack { DO 'BEGIN PERFORM fairshare.repack(); END'; }
step rebuild { DO 'BEGIN PERFORM fairshare.repack(true); END'; }
step commit_p { COMMIT; }

session reader
step snapshot { BEGIN ISOLATION LEVEL REPEATABLE READ; }
step read { TABLE both_ways; }
step tree { SELECT raw_shares, (SELECT shares FROM fairshare.association) FROM fairshare_rank() WHERE depth = 1; }
step commit_r { COMMIT; }

# A change in a marked range that a repack cannot see yet
permutation begin_w insert delete repack read commit_w read repack read
# One that commits while the repack is under way
permutation begin_p repack insert delete read commit_p read
# One that is rolled back
permutation begin_w insert delete repack abort_w read
# An old snapshot keeps the old segments
permutation snapshot read insert delete repack read commit_r read
# A second repack leaves the work to the first, and a rebuild waits for it
permutation begin_w repack_w repack commit_w read
permutation begin_w repack_w rebuild commit_w read
# A repack from an old snapshot fails rather than pack the same runs again
permutation snapshot_p repack_w repack commit_p read
# TRUNCATE and a repack take turns
permutation begin_p repack truncate commit_p insert read
permutation begin_w truncate read insert commit_w
# The tree that the reader remembers gives way when it can see the change, and no sooner
permutation tree begin_w share tree commit_w tree
permutation snapshot tree share tree commit_r tree
