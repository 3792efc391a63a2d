CREATE TYPE fairshare.load_result AS (
    load_id bigint,
    format text,
    kind text,
    cluster text,
    as_of timestamptz,
    records bigint,
    added bigint,
    changed bigint,
    rejected bigint,
    warnings bigint,
    problems text[]
);
COMMENT ON TYPE fairshare.load_result IS 'What a file was, and its counts: a row of fairshare.load, with the first 20 problems';
COMMENT ON COLUMN fairshare.load_result.load_id IS 'The id in fairshare.load';
COMMENT ON COLUMN fairshare.load_result.problems IS 'The first 20 rejected lines and warnings';

CREATE TYPE fairshare.file_identity AS (format text, kind text, cluster text, printed_time timestamptz, stored_cluster text);
COMMENT ON TYPE fairshare.file_identity IS 'What a file is, and the cluster and time that are printed in it';
COMMENT ON COLUMN fairshare.file_identity.printed_time IS 'When the file says that it was taken; NULL if it does not';
COMMENT ON COLUMN fairshare.file_identity.stored_cluster IS 'That cluster as the database spells it, whose case may differ; NULL if it is new';
