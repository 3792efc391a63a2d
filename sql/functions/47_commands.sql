CREATE OR REPLACE FUNCTION @extschema@.fairshare_commands(
    what_if text DEFAULT NULL,
    cluster text DEFAULT NULL
) RETURNS SETOF fairshare.command_step
AS 'MODULE_PATHNAME' LANGUAGE C STABLE PARALLEL RESTRICTED ROWS 10;

COMMENT ON FUNCTION @extschema@.fairshare_commands IS 'The sacctmgr commands and slurm.conf lines that apply a what-if, and those that undo it; it runs none';
