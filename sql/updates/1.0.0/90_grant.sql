\ir ../../tables/90_grant.sql
