/* databases.h - changing a database's definition. */
#pragma once

#include "commands/handlers.h"

/* Reserves the database, and gives a copy of its present definition for the caller to change. */
SkepDatabase *skep_reserve_database(SkepTransaction *transaction, SkepName name, GError **error);
/* Stores the definition, and commits. */
bool skep_commit_database(SkepTransaction *transaction, const SkepDatabase *database,
                          GError **error);
