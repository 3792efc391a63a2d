\ir ../../types/56_tune.sql
