/* assignments.c - what an UPDATE or an INSERT of a MERGE puts into each of the table's columns. */
#include "commands/assignments.h"

#include "commands/clauses.h"
#include "commands/drafts.h"
#include "commands/rules.h"

/* `path` is what is left of the assigned name below the column or field at hand. */
typedef struct {
    SkepName path;
    const SkepExpr *value;
} Assignment;

typedef struct {
    Assignment *items;
    size_t n;
} AssignmentList;

/* Hands each assignment to the field that its path starts with. */
static AssignmentList *distribute(SkepArena *arena, const SkepType *type, AssignmentList all,
                                  GError **error)
{
    AssignmentList *lists = skep_new_array(arena, AssignmentList, type->n_fields);
    for (const Assignment *item = all.items; item < all.items + all.n; item++) {
        ptrdiff_t field = skep_schema_find(type, item->path.parts[0]);
        if (field < 0) {
            skep_fail_column_not_found(error, arena, type, item->path.parts[0]);
            return NULL;
        }
        AssignmentList *list = &lists[field];
        list->items = skep_arena_grow_array(arena, list->items, list->n, sizeof(Assignment));
        list->items[list->n++] =
            (Assignment){ { item->path.parts + 1, item->path.n - 1 }, item->value };
    }
    return lists;
}

/* The new value of a column or field that was `old`. */
static const SkepExpr *apply(SkepArena *arena, const SkepField *field, const SkepExpr *old,
                             AssignmentList assignments, GError **error)
{
    for (size_t i = 0; i < assignments.n; i++) {
        if (assignments.items[i].path.n > 0)
            continue;
        if (assignments.n == 1)
            return assignments.items[0].value;
        skep_error_set(error, SKEP_ERROR_DUPLICATE_ASSIGNMENTS, assignments.items[i].value->span,
                       "`%s` is assigned twice.", field->name);
        return NULL;
    }
    if (assignments.n == 0)
        return old;
    const AssignmentList *lists = distribute(arena, field->type, assignments, error);
    SkepExprList arguments = { 0 };
    for (size_t i = 0; lists != NULL && i < field->type->n_fields; i++) {
        const SkepField *inner = &field->type->fields[i];
        const SkepExpr *value =
            apply(arena, inner, skep_draft_field(arena, old, inner->name), lists[i], error);
        if (value == NULL)
            return NULL;
        skep_exprs_add_all(
            arena, &arguments,
            skep_exprs_of(arena, skep_literal_text(arena, inner->name), value, NULL));
    }
    return lists == NULL ? NULL : skep_draft_call_of(arena, "named_struct", arguments);
}

static SkepName without_qualifier(const SkepRewrite *rewrite, SkepName name)
{
    SkepName qualifier = rewrite->qualifier;
    for (size_t length = MIN(qualifier.n, name.n - 1); length > 0; length--) {
        bool matches = skep_schema_find(rewrite->table->schema, name.parts[length]) >= 0;
        for (size_t i = 0; i < length; i++)
            matches &=
                skep_identifier_equal(name.parts[i], qualifier.parts[qualifier.n - length + i]);
        if (matches)
            return (SkepName){ name.parts + length, name.n - length };
    }
    return name;
}

static const SkepExpr *qualified_column(const SkepRewrite *rewrite, const char *name)
{
    SkepArena *arena = rewrite->call->context->arena;
    const char *parts[] = { rewrite->qualifier.parts[rewrite->qualifier.n - 1], name };
    SkepName path = { skep_arena_copy(arena, parts, sizeof parts), 2 };
    return skep_expr_new(arena, &(SkepExpr){ .kind = SKEP_EXPR_NAME, .path = path });
}

static bool list_assignments(const SkepRewrite *rewrite, const SkepMergeAction *action,
                             const SkepPlan *source, AssignmentList *list, GError **error)
{
    SkepArena *arena = rewrite->call->context->arena;
    const SkepType *schema = rewrite->table->schema;
    const SkepAssignments *written = &action->assignments;
    const SkepType *offered = action->star ? skep_plan_schema(arena, source) : NULL;
    list->n = action->star ? schema->n_fields : written->values.n;
    list->items = skep_new_array(arena, Assignment, list->n);
    if (!action->star && !action->deletes && written->columns == NULL &&
        list->n != schema->n_fields)
        return skep_fail(error, SKEP_ERROR_ASSIGNMENT_ARITY_MISMATCH,
                         "INSERT gives %zu values, but the table has %zu columns.", list->n,
                         schema->n_fields);
    for (size_t i = 0; i < list->n; i++) {
        Assignment *item = &list->items[i];
        item->path = action->star || written->columns == NULL
                         ? (SkepName){ &schema->fields[i].name, 1 }
                         : without_qualifier(rewrite, written->columns[i]);
        ptrdiff_t index = offered ? skep_schema_find(offered, schema->fields[i].name) : 0;
        if (index < 0)
            return skep_fail_column_not_found(error, arena, offered, schema->fields[i].name);
        item->value = offered ? source->output.items[index] : written->values.items[i];
    }
    return true;
}

bool skep_assigned_values(const SkepRewrite *rewrite, const SkepMergeAction *action,
                          const SkepPlan *source, SkepExprList *values, GError **error)
{
    SkepCommandCall *call = rewrite->call;
    SkepArena *arena = call->context->arena;
    const SkepType *schema = rewrite->table->schema;
    AssignmentList all;
    if (!list_assignments(rewrite, action, source, &all, error))
        return false;
    const AssignmentList *lists = distribute(arena, schema, all, error);
    *values = (SkepExprList){ skep_new_array(arena, const SkepExpr *, schema->n_fields),
                              schema->n_fields };
    for (size_t i = 0; lists != NULL && i < schema->n_fields; i++) {
        const SkepField *field = &schema->fields[i];
        if (lists[i].n == 0 && action->when != SKEP_MERGE_NOT_MATCHED)
            continue;
        const SkepExpr *value =
            apply(arena, field, qualified_column(rewrite, field->name), lists[i], error);
        if (value != NULL && (lists[i].n == 0 || skep_expr_is_default(value)))
            value = skep_column_default(call->catalog, call->context, rewrite->table, i, error);
        if (value == NULL)
            return false;
        values->items[i] = value;
    }
    return lists != NULL;
}
