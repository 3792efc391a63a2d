\ir ../../types/46_change.sql
