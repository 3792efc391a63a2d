CREATE OR REPLACE TRIGGER complete_job BEFORE INSERT ON fairshare.job FOR EACH ROW
WHEN (NEW.cluster IS NULL OR NEW.job_id IS NULL OR NEW.raw_job_id IS NULL OR NEW.submit_time IS NULL OR NEW.start_time < NEW.submit_time)
EXECUTE FUNCTION fairshare.complete_job();

-- Not a constraint: a dump must restore under a version whose parser is stricter. A restore turns
-- check_function_bodies off, and fairshare.health then names any row that cannot be read.
CREATE OR REPLACE TRIGGER check_override BEFORE INSERT OR UPDATE OF change ON fairshare.override FOR EACH ROW
WHEN (pg_catalog.current_setting('check_function_bodies')::boolean) EXECUTE FUNCTION fairshare.check_override();

CREATE OR REPLACE TRIGGER pack_inserts AFTER INSERT ON fairshare.job REFERENCING NEW TABLE AS new_runs
    FOR EACH STATEMENT EXECUTE FUNCTION fairshare.pack_changes();
CREATE OR REPLACE TRIGGER pack_updates AFTER UPDATE ON fairshare.job REFERENCING OLD TABLE AS old_runs NEW TABLE AS new_runs
    FOR EACH STATEMENT EXECUTE FUNCTION fairshare.pack_changes();
CREATE OR REPLACE TRIGGER pack_deletes AFTER DELETE ON fairshare.job REFERENCING OLD TABLE AS old_runs
    FOR EACH STATEMENT EXECUTE FUNCTION fairshare.pack_changes();

CREATE OR REPLACE TRIGGER pack_truncate AFTER TRUNCATE ON fairshare.job
    FOR EACH STATEMENT EXECUTE FUNCTION fairshare.pack_truncate();
ALTER TABLE fairshare.job ENABLE ALWAYS TRIGGER pack_truncate;

CREATE OR REPLACE TRIGGER pack_replicated AFTER INSERT OR UPDATE OR DELETE ON fairshare.job
    FOR EACH ROW EXECUTE FUNCTION fairshare.pack_mark_row();
ALTER TABLE fairshare.job ENABLE REPLICA TRIGGER pack_replicated;

-- Not during a restore, which brings only runs that were kept.
CREATE OR REPLACE TRIGGER purged_runs_stay_out AFTER INSERT ON fairshare.job REFERENCING NEW TABLE AS new_runs FOR EACH STATEMENT
WHEN (pg_catalog.current_setting('check_function_bodies')::boolean) EXECUTE FUNCTION fairshare.drop_purged_runs();

CREATE OR REPLACE TRIGGER withdraw_sshare_balances AFTER INSERT ON fairshare.job
    FOR EACH STATEMENT EXECUTE FUNCTION fairshare.withdraw_sshare_balances();
CREATE OR REPLACE TRIGGER withdraw_sshare_balances AFTER INSERT OR UPDATE OF jobs, associations ON fairshare.cluster
    FOR EACH STATEMENT EXECUTE FUNCTION fairshare.withdraw_sshare_balances();
