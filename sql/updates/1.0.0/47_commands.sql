\ir ../../types/47_commands.sql
