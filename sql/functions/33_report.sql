-- Only the latest squeue, sprio and sshare are kept, in whatever order they are loaded.

CREATE OR REPLACE FUNCTION fairshare.make_room_for_report(
    cluster text, topic text, as_of timestamptz, detail integer, digest bigint, force boolean,
    OUT verdict text, OUT removed bigint)
LANGUAGE plpgsql AS $$
#variable_conflict use_variable
DECLARE
    kept fairshare.report;
    has_rows boolean;
BEGIN
    removed := 0;
    SELECT * INTO kept FROM fairshare.report r WHERE r.cluster = cluster AND r.topic = topic;
    EXECUTE pg_catalog.format('SELECT EXISTS (SELECT FROM fairshare.%I WHERE cluster = $1)', topic)
        INTO has_rows USING cluster;
    verdict := CASE
        WHEN kept.as_of > as_of THEN 'older'
        WHEN kept.as_of IS DISTINCT FROM as_of THEN 'write'
        WHEN kept.digest = digest THEN CASE WHEN has_rows THEN 'same' ELSE 'write' END
        WHEN force OR (detail, digest) > (kept.detail, kept.digest) THEN 'write'
        WHEN detail = kept.detail THEN 'rival'
        ELSE 'poorer'
    END;
    IF verdict <> 'write' THEN
        RETURN;
    END IF;

    EXECUTE pg_catalog.format('DELETE FROM fairshare.%I WHERE cluster = $1', topic) USING cluster;
    GET DIAGNOSTICS removed = ROW_COUNT;
    INSERT INTO fairshare.report VALUES (cluster, topic, as_of, detail, digest)
    ON CONFLICT ON CONSTRAINT report_pkey DO UPDATE
    SET as_of = excluded.as_of, detail = excluded.detail, digest = excluded.digest;
END
$$;
COMMENT ON FUNCTION fairshare.make_room_for_report IS
    'Removes the kept squeue, sprio or sshare if a new one is to replace it, and then says "write"';
