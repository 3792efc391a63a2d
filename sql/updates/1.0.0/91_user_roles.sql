\ir ../../tables/91_user_roles.sql
\ir ../../types/91_user_roles.sql
