EXTENSION = fairshare
EXTVERSION := $(shell sed -n "s/^default_version = '\(.*\)'/\1/p" fairshare.control)

MODULE_big = fairshare
OBJS = $(patsubst %.c,%.o,$(sort $(wildcard src/core/*.c src/slurm/*.c src/pg/*.c src/pg/*/*.c)))
SQL_PARTS = $(sort $(wildcard sql/*.sql))
DATA_built = fairshare--$(EXTVERSION).sql

CLI_OBJS = $(patsubst %.c,%.o,$(sort $(wildcard src/cli/*.c)))
SCRIPTS_built = build/fairshare

PG_CPPFLAGS = -I$(srcdir)/src -DFAIRSHARE_VERSION='"$(EXTVERSION)"'
# Ties are decided by exact equality, so a * b + c must round the same way wherever it is inlined.
PG_CFLAGS = -ffp-contract=off -MMD
SHLIB_LINK = -lm
EXTRA_CLEAN = build $(CLI_OBJS) $(OBJS:.o=.d) $(CLI_OBJS:.o=.d)

# The JIT has nothing to gain from inlining these functions, and bitcode would require clang.
override with_llvm = no

PG_CONFIG ?= pg_config
PGXS := $(shell $(PG_CONFIG) --pgxs)
include $(PGXS)

-include $(OBJS:.o=.d) $(CLI_OBJS:.o=.d)

$(DATA_built): $(SQL_PARTS) sql
	cat $(SQL_PARTS) >$@

$(CLI_OBJS): override CPPFLAGS += -DFRONTEND -I$(includedir)

build/fairshare: $(CLI_OBJS)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $^ $(LDFLAGS) -L$(pkglibdir) -lpgfeutils $(libpq_pgport) -lm -o $@
