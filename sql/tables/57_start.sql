-- The rows of fairshare_start() as of the last refresh. They are derived, and not dumped.

CREATE TABLE fairshare.stored_start_basis (
    cluster text PRIMARY KEY,
    known_at timestamptz NOT NULL,
    digest bigint NOT NULL
);
COMMENT ON TABLE fairshare.stored_start_basis IS 'Internal: from which data the rows of stored_start were made';
COMMENT ON COLUMN fairshare.stored_start_basis.digest IS 'What start_digest() gave then';

CREATE TABLE fairshare.stored_start (
    cluster text NOT NULL,
    line integer NOT NULL,
    job_id text,
    expected_start timestamptz,
    earliest timestamptz,
    latest timestamptz,
    slurm_start timestamptz,
    account text,
    user_name text,
    partition text,
    PRIMARY KEY (cluster, line)
);
CREATE INDEX stored_start_job_id ON fairshare.stored_start (job_id);
CREATE INDEX stored_start_user_name ON fairshare.stored_start (user_name);
COMMENT ON TABLE fairshare.stored_start IS 'Internal: what the last refresh estimated; read it through fairshare_start()';
COMMENT ON COLUMN fairshare.stored_start.line IS 'The row''s position, from 1';
