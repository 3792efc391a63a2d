\ir ../../tables/19_history.sql
