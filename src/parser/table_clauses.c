/* table_clauses.c - columns, partitions, formats and the other parts of a table's definition. */
#include "parser/statements.h"
#include "types/collation.h"

static const char constraints[] = "CONSTRAINT,PRIMARY KEY,FOREIGN KEY,UNIQUE (,CHECK (";

static void refuse_table_feature(SkepParser *parser, const char *feature)
{
    skep_parser_fail(parser, SKEP_ERROR_UNSUPPORTED_FEATURE__TABLE_OPERATION, parser->token->span,
                     "Skep's tables do not support %s.", feature);
}

void skep_take_default_value(SkepParser *parser, SkepColumnDefinition *column)
{
    const SkepToken *start = parser->token;
    column->default_value = skep_take_expression(parser);
    column->default_text = skep_text_from(parser, start);
}

void skep_take_column_position(SkepParser *parser, SkepColumnDefinition *column)
{
    column->first = take(parser, "FIRST");
    if (!column->first && take(parser, "AFTER"))
        column->after = skep_take_whole_identifier(parser);
}

static bool try_column_option(SkepParser *parser, SkepColumnDefinition *column)
{
    const SkepToken *start = parser->token;
    bool repeated;
    if (take(parser, "NOT NULL")) {
        repeated = column->not_null;
        column->not_null = true;
    } else if (take(parser, "COMMENT")) {
        repeated = column->comment != NULL;
        column->comment = skep_take_string(parser);
    } else if (take(parser, "DEFAULT")) {
        repeated = column->default_value != NULL;
        skep_take_default_value(parser, column);
    } else if (column->path.n > 0 && at_any(parser, "FIRST,AFTER")) {
        repeated = column->first || column->after != NULL;
        skep_take_column_position(parser, column);
    } else {
        return false;
    }
    if (repeated)
        skep_parser_fail(parser, SKEP_ERROR_CREATE_TABLE_COLUMN_DESCRIPTOR_DUPLICATE,
                         span_from(parser, start), "The column has this option twice.");
    return true;
}

void skep_take_column_definition(SkepParser *parser, SkepColumnDefinition *column)
{
    column->type = skep_take_type(parser);
    while (try_column_option(parser, column))
        continue;
    if (at(parser, "GENERATED"))
        refuse_table_feature(parser, "generated and identity columns");
    if (at_any(parser, constraints) || at_any(parser, "UNIQUE,REFERENCES"))
        refuse_table_feature(parser, "constraints other than NOT NULL");
}

SkepColumnDefinition *skep_add_column(SkepParser *parser, SkepColumnList *columns)
{
    columns->items =
        skep_arena_grow_array(parser->arena, columns->items, columns->n, sizeof *columns->items);
    columns->items[columns->n] = (SkepColumnDefinition){ .span = parser->token->span };
    return &columns->items[columns->n++];
}

SkepColumnList skep_take_column_definitions(SkepParser *parser)
{
    SkepColumnList columns = { 0 };
    skep_expect(parser, "(");
    do {
        if (at_any(parser, constraints) && !spells_any(parser, peek(parser, 2), ",,)"))
            refuse_table_feature(parser, "constraints other than NOT NULL");
        SkepColumnDefinition *column = skep_add_column(parser, &columns);
        column->name = skep_take_whole_identifier(parser);
        skep_take_column_definition(parser, column);
    } while (take(parser, ","));
    skep_expect(parser, ")");
    return columns;
}

static SkepPartitionValue take_partition_value(SkepParser *parser)
{
    SkepPartitionValue value = { .column = skep_take_whole_identifier(parser) };
    if (!take(parser, "="))
        return value;
    if (at(parser, "DEFAULT"))
        skep_parser_fail(parser, SKEP_ERROR_REF_DEFAULT_VALUE_IS_NOT_ALLOWED_IN_PARTITION,
                         parser->token->span, "A partition's value cannot be DEFAULT.");
    value.value = skep_try_literal(parser);
    if (value.value == NULL)
        skep_syntax_error(parser, "a literal");
    else
        value.text = skep_literal_as_string(parser, value.value);
    return value;
}

SkepPartitionClause skep_try_partition(SkepParser *parser)
{
    SkepPartitionClause partition = { 0 };
    if (!take(parser, "PARTITION ("))
        return partition;
    g_autoptr(GHashTable) seen = g_hash_table_new(skep_identifier_hash, skep_identifier_equal);
    do {
        const SkepToken *start = parser->token;
        SkepPartitionValue value = take_partition_value(parser);
        if (!g_hash_table_add(seen, (char *) value.column))
            skep_parser_fail(parser, SKEP_ERROR_DUPLICATE_KEY, start->span,
                             "The partition column `%s` is given twice.", value.column);
        partition.items =
            skep_arena_grow_array(parser->arena, partition.items, partition.n, sizeof value);
        partition.items[partition.n++] = value;
    } while (take(parser, ","));
    skep_expect(parser, ")");
    return partition;
}

void skep_check_once(SkepParser *parser, bool seen)
{
    if (seen)
        skep_parser_fail(parser, SKEP_ERROR_DUPLICATE_CLAUSES, parser->token[-1].span,
                         "This clause may be given only once.");
}

static void take_partitioning(SkepParser *parser, SkepColumnList *columns)
{
    const SkepToken *start = parser->token;
    skep_expect(parser, "(");
    do {
        if (spells(parser, peek(parser, 1), "("))
            skep_parser_fail(parser, SKEP_ERROR_UNSUPPORTED_PARTITION_TRANSFORM,
                             parser->token->span,
                             "A table is partitioned by columns, not by functions of them.");
        SkepColumnDefinition *column = skep_add_column(parser, columns);
        column->name = skep_take_whole_identifier(parser);
        if (is_name(parser->token))
            skep_take_column_definition(parser, column);
        if ((column->type == NULL) != (columns->items[0].type == NULL))
            skep_fail_not_allowed(parser, start, "Give every partition column a type, or none.");
    } while (take(parser, ","));
    skep_expect(parser, ")");
}

static void take_bucketing(SkepParser *parser, SkepTableClauses *table)
{
    const SkepToken *start = parser->token;
    table->bucket_columns = skep_take_enclosed_identifiers(parser);
    if (take(parser, "SORTED BY (")) {
        do {
            skep_name_add(parser, &table->sort_columns, skep_take_whole_identifier(parser));
            if (!take(parser, "ASC") && take(parser, "DESC"))
                skep_fail_not_allowed(parser, start, "Buckets can be sorted only in ASC order.");
        } while (take(parser, ","));
        skep_expect(parser, ")");
    }
    skep_expect(parser, "INTO");
    int64_t n_buckets = skep_take_integer(parser);
    if (n_buckets < 1 || n_buckets > 100000)
        skep_parser_fail(parser, SKEP_ERROR_INVALID_BUCKET_COUNT, span_from(parser, start),
                         "A table has from 1 to 100000 buckets.");
    table->n_buckets = (int) n_buckets;
    skep_expect(parser, "BUCKETS");
}

static const struct {
    const char *phrase;
    const char *key;
} delimiters[] = {
    { "FIELDS TERMINATED BY", "field.delim" },
    { "ESCAPED BY", "escape.delim" },
    { "COLLECTION ITEMS TERMINATED BY", "colelction.delim" }, /* as Hive first spelled it */
    { "MAP KEYS TERMINATED BY", "mapkey.delim" },
    { "LINES TERMINATED BY", "line.delim" },
    { "NULL DEFINED AS", "serialization.null.format" },
};

static void take_row_format(SkepParser *parser, SkepTableClauses *table)
{
    if (take(parser, "SERDE")) {
        table->serde = skep_take_string(parser);
        if (take(parser, "WITH SERDEPROPERTIES"))
            table->serde_properties = skep_take_properties(parser);
        return;
    }
    skep_expect(parser, "DELIMITED");
    table->delimited = true;
    for (size_t i = 0; i < G_N_ELEMENTS(delimiters); i++) {
        const SkepToken *start = parser->token;
        if (!take(parser, delimiters[i].phrase))
            continue;
        const char *value = skep_take_string(parser);
        skep_property_add(parser, &table->serde_properties, delimiters[i].key, value);
        if (spells(parser, start, "FIELDS"))
            skep_property_add(parser, &table->serde_properties, "serialization.format", value);
        if (spells(parser, start, "LINES") && strcmp(value, "\n") != 0)
            skep_fail_not_allowed(parser, start, "Lines can be terminated only by '\\n'.");
    }
}

void skep_take_file_format(SkepParser *parser, SkepTableClauses *table)
{
    if (!take(parser, "INPUTFORMAT")) {
        table->stored_as = skep_take_identifier(parser);
        return;
    }
    table->input_format = skep_take_string(parser);
    skep_expect(parser, "OUTPUTFORMAT");
    table->output_format = skep_take_string(parser);
}

const char *skep_take_default_collation(SkepParser *parser, bool for_table)
{
    const SkepToken *start = parser->token;
    const char *collation = NULL;
    GError *error = NULL;
    if (!skep_collation_find(skep_take_collation(parser), &collation, &error))
        skep_parser_adopt_error(parser, error, span_from(parser, start));
    if (collation != NULL && !for_table)
        skep_parser_fail(parser, SKEP_ERROR_UNSUPPORTED_FEATURE__OBJECT_LEVEL_COLLATIONS,
                         span_from(parser, start), "Only a table can have a DEFAULT COLLATION.");
    return collation;
}

static bool try_storage_clause(SkepParser *parser, SkepTableClauses *table)
{
    if (take(parser, "USING")) {
        skep_check_once(parser, table->provider != NULL);
        table->provider = skep_take_property_key(parser);
    } else if (take(parser, "OPTIONS")) {
        skep_check_once(parser, table->options.n > 0);
        table->options = skep_take_properties(parser);
    } else if (take(parser, "ROW FORMAT")) {
        skep_check_once(parser, table->delimited || table->serde != NULL);
        take_row_format(parser, table);
    } else if (take(parser, "STORED AS")) {
        skep_check_once(parser, table->stored_as != NULL || table->input_format != NULL);
        skep_take_file_format(parser, table);
    } else if (take(parser, "LOCATION")) {
        skep_check_once(parser, table->location != NULL);
        table->location = skep_take_string(parser);
    } else {
        return false;
    }
    return true;
}

static bool try_other_clause(SkepParser *parser, SkepTableClauses *table)
{
    if (take(parser, "PARTITIONED BY")) {
        skep_check_once(parser, table->partition_columns.n > 0);
        take_partitioning(parser, &table->partition_columns);
    } else if (take(parser, "CLUSTERED BY")) {
        skep_check_once(parser, table->n_buckets > 0);
        take_bucketing(parser, table);
    } else if (take(parser, "COMMENT")) {
        skep_check_once(parser, table->comment != NULL);
        table->comment = skep_take_string(parser);
    } else if (take(parser, "TBLPROPERTIES")) {
        skep_check_once(parser, table->properties.n > 0);
        table->properties = skep_take_properties(parser);
    } else if (take(parser, "DEFAULT COLLATION")) {
        skep_check_once(parser, table->collation != NULL);
        table->collation = skep_take_default_collation(parser, true);
    } else {
        return false;
    }
    return true;
}

void skep_take_table_clauses(SkepParser *parser, SkepTableClauses *table)
{
    const SkepToken *start = parser->token;
    while (try_storage_clause(parser, table) || try_other_clause(parser, table))
        continue;
    if (table->collation != NULL)
        skep_property_add(parser, &table->properties, SKEP_COLLATION_PROPERTY, table->collation);
    if (at_any(parser, "SKEWED BY,STORED BY,CLUSTER BY"))
        skep_parser_fail(parser, SKEP_ERROR_INVALID_STATEMENT_OR_CLAUSE, parser->token->span,
                         "Skep's tables do not support %s BY.",
                         skep_token_text(parser, parser->token));
    bool has_row_format = table->delimited || table->serde != NULL;
    if (table->provider != NULL &&
        (has_row_format || table->stored_as != NULL || table->input_format != NULL))
        skep_fail_not_allowed(parser, start, "USING does not go with ROW FORMAT or STORED AS.");
    if (table->delimited && table->stored_as != NULL &&
        g_ascii_strcasecmp(table->stored_as, "textfile") != 0)
        skep_fail_not_allowed(parser, start, "ROW FORMAT DELIMITED goes only with TEXTFILE.");
}
