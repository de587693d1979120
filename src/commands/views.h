/* views.h - what creating a view shares with creating a table. */
#pragma once

#include "commands/handlers.h"

bool skep_check_new_table(const char *name, GError **error);

/* Reserves the new table's name, unless another has it and is not to be replaced. *existing is that
 * other, or NULL. */
bool skep_claim_name(SkepCommandCall *call, SkepTransaction *transaction, SkepTable *table,
                     bool replacing, const SkepTable **existing, GError **error);

/* Names the view as the command says, and stores it. */
bool skep_put_temporary_view(SkepCommandCall *call, const SkepCommand *command, SkepTable *view,
                             GError **error);
