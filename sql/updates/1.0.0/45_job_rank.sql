\ir ../../types/45_job_rank.sql
