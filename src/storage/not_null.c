/* not_null.c - holds rows that are being written to their table's NOT NULL. */
#include "storage/table_writer.h"

static bool constrains(const SkepType *type)
{
    if (type->element != NULL)
        return constrains(type->id == SKEP_TYPE_MAP ? skep_map_value_type(type) : type->element);
    for (size_t i = 0; i < type->n_fields; i++) {
        if (!type->fields[i].nullable || constrains(type->fields[i].type))
            return true;
    }
    return false;
}

/* The name of a NOT NULL field inside the value that is NULL; NULL if there is none. */
static const char *find_null_field(const SkepType *type, const SkepVector *vector, size_t row)
{
    const char *found = NULL;
    if (!skep_type_is_nested(type) || skep_vector_is_null(vector, row))
        return NULL;
    if (type->element != NULL) {
        SkepRange range = skep_vector_range(vector, row);
        for (size_t i = 0; i < range.length && found == NULL; i++)
            found = find_null_field(type->element, &vector->children[0], range.offset + i);
        return found;
    }
    size_t slot = skep_vector_slot(vector, row);
    for (size_t i = 0; i < type->n_fields && found == NULL; i++) {
        const SkepField *field = &type->fields[i];
        if (!field->nullable && skep_vector_is_null(&vector->children[i], slot))
            return field->name;
        found = find_null_field(field->type, &vector->children[i], slot);
    }
    return found;
}

static bool check_column(const SkepField *column, const SkepVector *vector, size_t n_rows,
                         GError **error)
{
    for (size_t row = 0; row < n_rows && !column->nullable && vector->valid != NULL; row++) {
        if (skep_vector_is_null(vector, row))
            return skep_fail(error, SKEP_ERROR_NOT_NULL_ASSERT_VIOLATION,
                             "The column `%s` is NOT NULL, and a row has NULL for it.",
                             column->name);
    }
    if (!constrains(column->type))
        return true;
    for (size_t row = 0; row < n_rows; row++) {
        const char *field = find_null_field(column->type, vector, row);
        if (field != NULL)
            return skep_fail(error, SKEP_ERROR_NOT_NULL_ASSERT_VIOLATION,
                             "The field `%s` in the column `%s` is NOT NULL, and a row has NULL "
                             "for it.",
                             field, column->name);
    }
    return true;
}

bool skep_check_not_null(const SkepType *schema, const SkepBatch *batch, GError **error)
{
    for (size_t i = 0; i < schema->n_fields; i++) {
        if (!check_column(&schema->fields[i], &batch->columns[i], batch->n_rows, error))
            return false;
    }
    return true;
}
