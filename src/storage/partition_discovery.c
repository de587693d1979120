/* partition_discovery.c - partition columns, and their types, from the names of folders. */
#include "storage/partition_discovery.h"

#include "storage/listing.h"
#include "types/text.h"

typedef struct {
    const char **names;
    const char **values;
    size_t n;
} Partition;

static const Partition *parse_partition(SkepArena *arena, const char *folder)
{
    g_auto(GStrv) parts = g_strsplit(folder, "/", -1);
    Partition *partition = skep_new(arena, Partition);
    partition->names = skep_new_array(arena, const char *, g_strv_length(parts));
    partition->values = skep_new_array(arena, const char *, g_strv_length(parts));
    for (char **part = parts; *part != NULL; part++) {
        char *equals = strchr(*part, '=');
        if (equals == NULL)
            continue;
        *equals = '\0';
        partition->names[partition->n] = skep_partition_unescape(arena, *part);
        partition->values[partition->n++] =
            equals[1] == '\0' ? SKEP_NULL_PARTITION : skep_partition_unescape(arena, equals + 1);
    }
    return partition;
}

static bool have_same_columns(const Partition *a, const Partition *b)
{
    for (size_t i = 0; i < a->n && a->n == b->n; i++) {
        if (!skep_identifier_equal(a->names[i], b->names[i]))
            return false;
    }
    return a->n == b->n;
}

static bool matches(const char *pattern, const char *text)
{
    for (; *pattern != '\0'; pattern++, text++) {
        if (*pattern == '9' ? !g_ascii_isdigit(*text) : *pattern != *text)
            return false;
    }
    return true;
}

static const SkepType *type_of_number(const char *text, size_t length)
{
    const char *digits = text + (text[0] == '-' || text[0] == '+');
    size_t n_digits = strspn(digits, "0123456789");
    int64_t integer;
    double real;
    if (n_digits > 0 && digits[n_digits] == '\0') {
        if (skep_read_integer(text, length, false, &integer) == SKEP_READ_OK)
            return skep_type(integer == (int32_t) integer ? SKEP_TYPE_INT : SKEP_TYPE_BIGINT);
        n_digits -= strspn(digits, "0");
        if (n_digits <= SKEP_MAX_PRECISION)
            return skep_type_decimal((int) n_digits, 0);
    }
    bool is_real =
        (n_digits > 0 || digits[0] == '.') && skep_read_double(text, length, &real) == SKEP_READ_OK;
    return is_real ? skep_type(SKEP_TYPE_DOUBLE) : NULL;
}

static const SkepType *type_of_value(const char *text)
{
    size_t length = strlen(text);
    int32_t days;
    int64_t microseconds;
    if (strcmp(text, SKEP_NULL_PARTITION) == 0)
        return skep_type(SKEP_TYPE_NULL);
    if (length == 10 && matches("9999-99-99", text) &&
        skep_read_date(text, length, &days) == SKEP_READ_OK)
        return skep_type(SKEP_TYPE_DATE);
    if (matches("9999-99-99 99:99:99", text) &&
        skep_read_timestamp(text, length, NULL, &microseconds) == SKEP_READ_OK)
        return skep_type(SKEP_TYPE_TIMESTAMP);
    const SkepType *number = type_of_number(text, length);
    return number != NULL ? number : skep_type(SKEP_TYPE_STRING);
}

/* One that loses nothing of either. */
static const SkepType *wider_type(const SkepType *a, const SkepType *b)
{
    if (a->id > b->id || (a->id == b->id && a->precision > b->precision))
        return wider_type(b, a);
    bool is_wider = a->id == b->id || a->id == SKEP_TYPE_NULL ||
                    (a->id == SKEP_TYPE_INT && skep_type_is_numeric(b)) ||
                    (a->id == SKEP_TYPE_DATE && b->id == SKEP_TYPE_TIMESTAMP);
    if (a->id == SKEP_TYPE_BIGINT && b->id == SKEP_TYPE_DECIMAL)
        return skep_type_decimal(MAX(b->precision, 20), 0);
    return is_wider ? b : skep_type(SKEP_TYPE_STRING);
}

static const SkepField *find_field(const SkepField *fields, size_t n_fields, const char *name)
{
    for (size_t i = 0; i < n_fields; i++) {
        if (skep_identifier_equal(fields[i].name, name))
            return &fields[i];
    }
    return NULL;
}

static SkepField describe_column(const SkepRelation *relation, const Partition *const *partitions,
                                 size_t column)
{
    SkepField field = { partitions[0]->names[column], skep_type(SKEP_TYPE_NULL), true };
    const SkepType *declared = relation->schema;
    const SkepField *given =
        declared == NULL ? NULL : find_field(declared->fields, declared->n_fields, field.name);
    if (given != NULL)
        return *given;
    for (size_t i = 0; i < relation->n_files; i++) {
        if (i == 0 || partitions[i] != partitions[i - 1])
            field.type = wider_type(field.type, type_of_value(partitions[i]->values[column]));
    }
    return field;
}

/* A column that both the files and the folders have takes its values from the folders. */
static const SkepType *join_schemas(SkepArena *arena, const SkepType *stored,
                                    const SkepField *columns, size_t n_columns)
{
    SkepField *fields = skep_new_array(arena, SkepField, stored->n_fields + n_columns);
    size_t n_fields = 0;
    for (size_t i = 0; i < stored->n_fields; i++) {
        if (find_field(columns, n_columns, stored->fields[i].name) == NULL)
            fields[n_fields++] = stored->fields[i];
    }
    for (size_t i = 0; i < n_columns; i++)
        fields[n_fields++] = columns[i];
    return skep_type_struct(arena, fields, n_fields);
}

static const SkepVector *read_values(SkepContext *context, const SkepField *columns,
                                     const Partition *partition, GError **error)
{
    SkepVector *values = skep_new_array(context->arena, SkepVector, partition->n);
    for (size_t i = 0; i < partition->n; i++) {
        if (!skep_partition_value(context, &columns[i], partition->values[i], &values[i], error))
            return NULL;
    }
    return values;
}

bool skep_discover_partitions(SkepContext *context, SkepRelation *relation, SkepDataFile *files,
                              const char *const *folders, GError **error)
{
    SkepArena *arena = context->arena;
    if (relation->n_files == 0 && relation->schema != NULL)
        return true;
    const Partition **partitions = skep_new_array(arena, const Partition *, relation->n_files);
    for (size_t i = 0; i < relation->n_files; i++) {
        bool is_same = i > 0 && strcmp(folders[i], folders[i - 1]) == 0;
        partitions[i] = is_same ? partitions[i - 1] : parse_partition(arena, folders[i]);
        if (!have_same_columns(partitions[0], partitions[i]))
            return skep_fail(error, SKEP_ERROR_CONFLICTING_PARTITION_COLUMN_NAMES,
                             "The folders of %s and of %s name different partition columns.",
                             files[0].status.path, files[i].status.path);
    }
    const SkepType *stored = relation->schema;
    if (stored == NULL && (stored = skep_relation_infer_schema(context, relation, error)) == NULL)
        return false;

    size_t n_columns = partitions[0]->n;
    SkepField *columns = skep_new_array(arena, SkepField, n_columns);
    for (size_t i = 0; i < n_columns; i++)
        columns[i] = describe_column(relation, partitions, i);
    for (size_t i = 0; i < relation->n_files; i++) {
        files[i].partition_values = i > 0 && partitions[i] == partitions[i - 1]
                                        ? files[i - 1].partition_values
                                        : read_values(context, columns, partitions[i], error);
        if (files[i].partition_values == NULL)
            return false;
    }
    relation->schema = join_schemas(arena, stored, columns, n_columns);
    relation->n_partition_columns = n_columns;
    return true;
}
