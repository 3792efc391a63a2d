/*
 * visibility.c
 *	  Which of a site's associations and jobs the caller may see.
 */
#include "postgres.h"

#include "pg/site/visibility.h"

bool *
site_visible_nodes(const Site *site, const Tree *tree)
{
	bool *visible = palloc0(tree->count * sizeof(bool));

	for (int i = tree->count - 1; i >= 0; i--)
	{
		const TreeNode *node = &tree->nodes[i];

		visible[i] |= site_sees(site, node->account, node->user);
		if (i > 0)
			visible[node->parent] |= visible[i];
	}
	return visible;
}

const char *
site_only_user(const Site *site)
{
	return site->viewer && site->viewer->account_count == 0 ? site->viewer->user : NULL;
}
