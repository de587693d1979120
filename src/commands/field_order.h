/* field_order.h - INSERT BY NAME for the fields of structs, which a cast takes by position. */
#pragma once

#include "catalog/session_catalog.h"

/* The resolved `value`, with the fields of each struct within it in the order that `column` has. */
const SkepExpr *skep_order_fields_by_name(SkepSessionCatalog *catalog, SkepContext *context,
                                          const SkepExpr *value, const SkepField *column,
                                          GError **error);
