\ir ../../types/55_replay.sql
