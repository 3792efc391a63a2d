top := $(dir $(firstword $(MAKEFILE_LIST)))
objects = $(patsubst $(top)%.c,%.o,$(sort $(wildcard $(addprefix $(top),$1))))

EXTENSION = fairshare
EXTVERSION := $(shell sed -n "s/^default_version = '\(.*\)'/\1/p" $(top)fairshare.control)

MODULE_big = fairshare
OBJS := $(call objects,$(foreach layer,base core policy slurm pg,src/$(layer)/*.c src/$(layer)/*/*.c src/$(layer)/*/*/*.c))
RELEASED = $(notdir $(wildcard $(top)sql/updates/*))
DATA_built = fairshare--$(EXTVERSION).sql $(RELEASED:%=fairshare--%--$(EXTVERSION).sql)

CLI_OBJS := $(call objects,src/cli/*.c src/cli/*/*.c)
SCRIPTS_built = build/fairshare

PG_CPPFLAGS = -I$(srcdir)/src -DFAIRSHARE_VERSION='"$(EXTVERSION)"'
# Ties are decided by exact equality, so a * b + c must round the same way wherever it is inlined.
# Packing a sum and its error into one vector makes each addition wait for the last one's error.
PG_CFLAGS = -Werror=incompatible-pointer-types -ffp-contract=off -fno-tree-slp-vectorize -MMD -MP
# The server loads all libraries into one namespace, where another's json_string() would replace ours.
PG_CFLAGS += -fno-semantic-interposition
SHLIB_LINK = -lm -Wl,--version-script=$(top)src/exports.map
EXTRA_CLEAN = build $(CLI_OBJS) $(OBJS:.o=.d) $(CLI_OBJS:.o=.d)

# The JIT has nothing to gain from inlining these functions, and bitcode would require clang.
override with_llvm = no

REGRESS = $(sort $(basename $(notdir $(wildcard $(top)test/sql/*.sql))))
REGRESS_OPTS = --inputdir=$(srcdir)/test --load-extension=fairshare

ifneq ($(findstring -fsanitize=address,$(COPT)),)
OBJS += test/fuzz/guarded_palloc.o
endif

PG_CONFIG ?= pg_config
export PG_CONFIG

# "make demo" and "make test" must get far enough to install PostgreSQL.
ifeq ($(wildcard $(shell $(PG_CONFIG) --includedir-server 2>/dev/null)/postgres.h),)
all install installcheck:
	$(error $(PG_CONFIG) finds no PostgreSQL server headers; install postgresql-server-dev-VERSION, or set PG_CONFIG)
else
PGXS := $(shell $(PG_CONFIG) --pgxs)
include $(PGXS)
endif

# A build in another folder takes the sources from here, but none of the objects.
srcdir := $(srcdir)
override VPATH =
vpath %.c $(top)
vpath %.control $(top)
$(OBJS) $(CLI_OBJS): | $(sort $(dir $(OBJS) $(CLI_OBJS)))
$(sort $(dir $(OBJS) $(CLI_OBJS))):
	mkdir -p $@

-include $(OBJS:.o=.d) $(CLI_OBJS:.o=.d)
# A header that an earlier build used may be gone.
%.h: ;

# The folders are listed too, so that a file that is gone renews the scripts.
$(DATA_built): $(shell find $(top)sql)
	$(top)sql/build.sh $@ >$@

$(shlib): $(top)src/exports.map

$(CLI_OBJS): override CPPFLAGS += -DFRONTEND -I$(includedir)

# Where PostgreSQL's folders hold a separate libiconv, as conda's do, its header is the one found.
build/fairshare: $(CLI_OBJS)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $^ $(LDFLAGS) -L$(pkglibdir) -lpgfeutils -lpgcommon -lpgport $(libpq_pgport) -lm \
		$(if $(wildcard $(libdir)/libiconv.*),-liconv) -o $@

# What comes with the command. A package points these at the system's own folders.
unitdir = $(datadir)/fairshare
completion = $(datadir)/fairshare/fairshare.bash

.PHONY: install-command-files uninstall-command-files
install: install-command-files
uninstall: uninstall-command-files

install-command-files:
	$(MKDIR_P) '$(DESTDIR)$(mandir)/man1' '$(DESTDIR)$(unitdir)' '$(DESTDIR)$(dir $(completion))'
	$(INSTALL_DATA) $(top)docs/fairshare.1 '$(DESTDIR)$(mandir)/man1/'
	$(INSTALL_DATA) $(top)packaging/fairshare.bash '$(DESTDIR)$(completion)'
	$(INSTALL_DATA) $(top)packaging/fairshare-sync.timer '$(DESTDIR)$(unitdir)/'
	sed 's|@bindir@|$(bindir)|' $(top)packaging/fairshare-sync.service.in >'$(DESTDIR)$(unitdir)/fairshare-sync.service'

uninstall-command-files:
	rm -f '$(DESTDIR)$(bindir)/fairshare'
	rm -f '$(DESTDIR)$(mandir)/man1/fairshare.1' '$(DESTDIR)$(completion)' '$(DESTDIR)$(unitdir)'/fairshare-sync.*

.PHONY: dist

dist:
	git archive --format=zip --prefix=fairshare-$(EXTVERSION)/ --output=fairshare-$(EXTVERSION).zip HEAD

# Each of these installs what it needs and runs its own server; see docs/testing.md.
.PHONY: demo psql bench test test-slurm test-system test-sanitized fuzz lint

demo:
	@test/demo.sh

psql:
	@test/demo.sh psql

bench:
	@bench/run.sh $(SECTIONS)

test:
	@test/run.sh $(T)

test-slurm:
	@test/packages.sh slurmctld slurmd slurmdbd slurm-client mariadb-server munge iproute2
	@test/run.sh $(wildcard test/slurm/*.t)

test-system:
	@test/run.sh $(or $(T),$(wildcard test/system/*.t))

test-sanitized:
	@test/fuzz/run.sh test $(T)

fuzz:
	@test/fuzz/run.sh fuzz $(T)

lint:
	@test/lint.sh $(T)

src/pg/runs/pack/inner_loop.o: CFLAGS += $(CFLAGS_VECTORIZE)
