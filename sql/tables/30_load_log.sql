CREATE TABLE fairshare.load (
    id bigserial PRIMARY KEY,
    loaded_at timestamptz NOT NULL DEFAULT pg_catalog.now(),
    loaded_by text NOT NULL DEFAULT SESSION_USER,
    file_name text,
    format text NOT NULL,
    kind text,
    cluster text,
    as_of timestamptz NOT NULL,
    records bigint NOT NULL,
    added bigint NOT NULL,
    changed bigint NOT NULL,
    rejected bigint NOT NULL,
    warnings bigint NOT NULL
);
SELECT pg_catalog.pg_extension_config_dump('fairshare.load', '');
SELECT pg_catalog.pg_extension_config_dump('fairshare.load_id_seq', '');

COMMENT ON TABLE fairshare.load IS 'The last 10,000 files that were loaded';
COMMENT ON SEQUENCE fairshare.load_id_seq IS 'Numbers the loads';
COMMENT ON COLUMN fairshare.load.id IS 'Rises with each load';
COMMENT ON COLUMN fairshare.load.loaded_at IS 'When the loading transaction began';
COMMENT ON COLUMN fairshare.load.loaded_by IS 'The role that had connected';
COMMENT ON COLUMN fairshare.load.file_name IS 'The name that the loader gave';
COMMENT ON COLUMN fairshare.load.format IS 'What the file was recognised as, such as sacct; "empty" if it had no text';
COMMENT ON COLUMN fairshare.load.kind IS 'What that format holds, such as jobs';
COMMENT ON COLUMN fairshare.load.cluster IS 'The cluster, or several with commas between them';
COMMENT ON COLUMN fairshare.load.as_of IS 'When the file was taken';
COMMENT ON COLUMN fairshare.load.records IS 'Good records in the file; steps are not counted';
COMMENT ON COLUMN fairshare.load.added IS 'Rows that were new';
COMMENT ON COLUMN fairshare.load.changed IS 'Rows that were altered, closed or removed';
COMMENT ON COLUMN fairshare.load.rejected IS 'Lines that could not be loaded';
COMMENT ON COLUMN fairshare.load.warnings IS 'Remarks that cost no data';

CREATE TABLE fairshare.load_problem (
    load_id bigint NOT NULL,
    number integer NOT NULL,
    line bigint,
    rejected boolean NOT NULL,
    reason text NOT NULL,
    content text,
    PRIMARY KEY (load_id, number)
);
SELECT pg_catalog.pg_extension_config_dump('fairshare.load_problem', '');

COMMENT ON TABLE fairshare.load_problem IS 'Rejected lines and warnings: the first 10,000 and 100 of each load, and the last 100,000 in all';
COMMENT ON COLUMN fairshare.load_problem.load_id IS 'The id in fairshare.load';
COMMENT ON COLUMN fairshare.load_problem.number IS 'Counts the problems of one load';
COMMENT ON COLUMN fairshare.load_problem.line IS 'The line of the file, from 1; NULL for a remark on the whole file';
COMMENT ON COLUMN fairshare.load_problem.rejected IS 'True if the line was not loaded, false for a warning';
COMMENT ON COLUMN fairshare.load_problem.reason IS 'What is wrong';
COMMENT ON COLUMN fairshare.load_problem.content IS 'The first 1,000 bytes of the line';
