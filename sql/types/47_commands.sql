CREATE TYPE fairshare.command_step AS (
    step integer,
    kind text,
    command text,
    undo text
);

COMMENT ON TYPE fairshare.command_step IS 'One step in bringing a what-if into force in Slurm';
COMMENT ON COLUMN fairshare.command_step.step IS 'The order in which to take the steps, from 1';
COMMENT ON COLUMN fairshare.command_step.kind IS '"sacctmgr" or "shell" for a command, "slurm.conf" for a line of that file, or "note"';
COMMENT ON COLUMN fairshare.command_step.command IS 'The command, the keys to set in slurm.conf, or a note as a comment';
COMMENT ON COLUMN fairshare.command_step.undo IS 'What takes the step back; NULL for a note, or if the present value is not loaded';
