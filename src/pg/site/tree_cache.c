/*
 * tree_cache.c
 *	  The trees that this connection has read from fairshare.association.
 *
 * Reading and arranging the tree would be most of a ranking's work, and it rarely changes. To learn
 * whether it has, each call walks the table and notes which versions of rows its snapshot sees.
 * That is ten times quicker, and needs no trigger: it is as true on a standby or a replica.
 */
#include "postgres.h"

#include "access/genam.h"
#include "access/htup_details.h"
#include "access/table.h"
#include "common/hashfn.h"
#include "lib/ilist.h"
#include "utils/memutils.h"
#include "utils/rel.h"
#include "utils/snapmgr.h"

#include "pg/server/statement.h"
#include "pg/site/site_parts.h"

typedef struct CachedTree
{
	dlist_node node;
	MemoryContext context;
	const char *cluster;
	bool with_policy;
	Forest *forest;

	int sites;	   /* that are open on it */
	bool lent;	   /* one of them ranks in this forest's own tree */
	bool outdated; /* it goes with the last of them */
} CachedTree;

/* Ends with the memory of the site. */
typedef struct Loan
{
	MemoryContextCallback callback;
	CachedTree *tree;
	bool has_tree;
} Loan;

static dlist_head trees = DLIST_STATIC_INIT(trees);
static uint64 trees_print;

/* Within a file, no two versions of rows share a place, a transaction and a command. */
static uint64
table_print(void)
{
	Relation table = table_open(own_relation("association"), AccessShareLock);
	SysScanDesc scan = systable_beginscan(table, InvalidOid, false, GetActiveSnapshot(), 0, NULL);
	uint64 print = hash_bytes_uint32_extended(table->rd_rel->relfilenode, 0);
	HeapTuple tuple;

	while (HeapTupleIsValid(tuple = systable_getnext(scan)))
	{
		uint32 version[] = {ItemPointerGetBlockNumber(&tuple->t_self),
							ItemPointerGetOffsetNumber(&tuple->t_self),
							HeapTupleHeaderGetRawXmin(tuple->t_data),
							HeapTupleHeaderGetRawCommandId(tuple->t_data)};

		print += hash_bytes_extended((const unsigned char *) version, sizeof(version), 0);
	}
	systable_endscan(scan);
	table_close(table, NoLock);
	return print;
}

static void
free_if_unused(CachedTree *tree)
{
	if (tree->outdated && tree->sites == 0)
		MemoryContextDelete(tree->context);
}

static void
end_loan(void *arg)
{
	Loan *loan = arg;

	loan->tree->sites--;
	if (loan->has_tree)
		loan->tree->lent = false;
	free_if_unused(loan->tree);
}

static CachedTree *
find_tree(const char *cluster, bool with_policy)
{
	uint64 print = table_print();
	CachedTree *found = NULL;
	dlist_mutable_iter iter;

	dlist_foreach_modify(iter, &trees)
	{
		CachedTree *tree = dlist_container(CachedTree, node, iter.cur);
		bool is_wanted = strcmp(tree->cluster, cluster) == 0;

		if (print != trees_print || (is_wanted && with_policy && !tree->with_policy))
		{
			dlist_delete(&tree->node);
			tree->outdated = true;
			free_if_unused(tree);
		}
		else if (is_wanted)
			found = tree;
	}
	trees_print = print;
	return found;
}

static CachedTree *
read_tree(const Site *site, bool with_policy)
{
	MemoryContext context =
		AllocSetContextCreate(CurrentMemoryContext, "fairshare forest", ALLOCSET_DEFAULT_SIZES);
	MemoryContext old = MemoryContextSwitchTo(context);
	CachedTree *tree = palloc(sizeof(CachedTree));

	*tree = (CachedTree){.context = context,
						 .cluster = pstrdup(site->cluster),
						 .with_policy = with_policy,
						 .forest = site_read_forest(site, with_policy)};

	/* A comparison needs two trees at once. */
	tree->forest->next_lender = forest_fork(tree->forest, tree->forest->ledger, site->eras);
	MemoryContextSwitchTo(old);
	return tree;
}

Forest *
site_borrow_forest(const Site *site, bool with_policy)
{
	CachedTree *tree = find_tree(site->cluster, with_policy);
	Loan *loan;
	Forest *forest;

	if (tree == NULL)
	{
		tree = read_tree(site, with_policy);
		/* Any name can be asked for, so only those that have rows are kept. */
		if (tree->forest->count == 0)
			return tree->forest;
		MemoryContextSetParent(tree->context, CacheMemoryContext);
		dlist_push_head(&trees, &tree->node);
	}

	/* A sanitized build's palloc() uses a child context, which goes before the callback runs. */
	loan = MemoryContextAllocExtended(CurrentMemoryContext, sizeof(Loan), 0);
	*loan = (Loan){{end_loan, loan}, tree, !tree->lent};
	MemoryContextRegisterResetCallback(CurrentMemoryContext, &loan->callback);
	tree->sites++;
	tree->lent = true;

	forest = forest_fork(tree->forest, ledger_fork(tree->forest->ledger), site->eras);
	forest->lender = loan->has_tree ? tree->forest : NULL;
	return forest;
}
