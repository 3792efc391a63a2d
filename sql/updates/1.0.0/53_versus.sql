\ir ../../types/53_versus.sql
