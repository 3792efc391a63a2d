\ir ../../tables/57_start.sql
\ir ../../types/57_start.sql
