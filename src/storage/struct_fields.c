/* struct_fields.c - fields of structs as columns of their own. A file's reader matches fields by
 * name, so it is asked for structs that have only the one field, and those are then peeled off. */
#include "functions/collection/elements.h"
#include "storage/relation_state.h"

SkepStoredColumn skep_relation_stored_column(const SkepRelation *relation, size_t column)
{
    if (relation->stored != NULL)
        return relation->stored[column];
    return (SkepStoredColumn){ relation->schema->fields[column], 0 };
}

/* The path's first field with nothing in it but the rest of the path; and in *leaf its last. */
static SkepField keep_only(SkepArena *arena, const SkepType *structs, SkepFieldPath path,
                           SkepField *leaf)
{
    SkepField field = structs->fields[path.places[0]];
    if (path.n == 1) {
        *leaf = (SkepField){ field.name, field.type, true };
        return field;
    }
    SkepField inner =
        keep_only(arena, field.type, (SkepFieldPath){ path.places + 1, path.n - 1 }, leaf);
    field.type = skep_type_struct(arena, &inner, 1);
    leaf->name = skep_arena_printf(arena, "%s.%s", field.name, leaf->name);
    return field;
}

const SkepRelation *skep_relation_add_fields(SkepArena *arena, const SkepRelation *relation,
                                             const SkepFieldPath *paths, size_t n_paths)
{
    const SkepType *schema = relation->schema;
    size_t n_stored = schema->n_fields - relation->n_partition_columns;
    SkepField *fields = skep_new_array(arena, SkepField, schema->n_fields + n_paths);
    SkepStoredColumn *stored = skep_new_array(arena, SkepStoredColumn, schema->n_fields + n_paths);
    for (size_t i = 0; i < schema->n_fields; i++) {
        size_t place = i < n_stored ? i : i + n_paths;
        fields[place] = schema->fields[i];
        stored[place] = skep_relation_stored_column(relation, i);
    }
    for (size_t i = 0; i < n_paths; i++)
        stored[n_stored + i] = (SkepStoredColumn){
            keep_only(arena, schema, paths[i], &fields[n_stored + i]),
            paths[i].n - 1,
        };
    SkepRelation *wider = skep_arena_copy(arena, relation, sizeof *relation);
    wider->schema = skep_type_struct(arena, fields, schema->n_fields + n_paths);
    wider->stored = stored;
    wider->state = NULL;
    return wider;
}

bool skep_read_stored_column(const SkepFormat *format, SkepPieceReader *reader, size_t column,
                             size_t depth, const uint32_t *rows, size_t n_rows, SkepArena *arena,
                             SkepVector *out, GError **error)
{
    if (!format->read_column(reader, column, rows, n_rows, arena, out, error))
        return false;
    for (; depth > 0; depth--) {
        SkepVector structs = skep_vector_flatten(arena, out, n_rows);
        *out = skep_struct_field(arena, &structs, 0, n_rows);
    }
    return true;
}
