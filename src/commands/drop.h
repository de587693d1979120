/* drop.h - what dropping a table does to its files, for DROP TABLE, DROP DATABASE and REPLACE. */
#pragma once

#include "commands/handlers.h"

/* Under the lock. Only a managed table's folder goes, and not while it holds a table other than
 * `spared`; see skep_transaction_check_alone(). */
bool skep_drop_files(SkepTransaction *transaction, const SkepTable *table, const SkepTable *spared,
                     GError **error);
