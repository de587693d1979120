/* types.c - SQL types as JDBC's metadata describes them, with Spark's figures. */
#include "service/operation/metadata/listing.h"

/* From java.sql.Types. */
enum {
    JDBC_TINYINT = -6,
    JDBC_BIGINT = -5,
    JDBC_BINARY = -2,
    JDBC_NULL = 0,
    JDBC_CHAR = 1,
    JDBC_DECIMAL = 3,
    JDBC_INTEGER = 4,
    JDBC_SMALLINT = 5,
    JDBC_FLOAT = 6,
    JDBC_DOUBLE = 8,
    JDBC_VARCHAR = 12,
    JDBC_BOOLEAN = 16,
    JDBC_DATE = 91,
    JDBC_TIMESTAMP = 93,
    JDBC_OTHER = 1111,
    JDBC_JAVA_OBJECT = 2000,
    JDBC_STRUCT = 2002,
    JDBC_ARRAY = 2003,
};

enum {
    NOT_SEARCHABLE = 0,
    SEARCHABLE = 3,
    MICROSECOND_DIGITS = 6,
};

/* In the order of GetTypeInfo's rows. */
static const struct {
    const char *name;
    SkepTypeId id;
    int jdbc_type;
    int precision; /* of a number */
} jdbc_types[] = {
    { "VOID", SKEP_TYPE_NULL, JDBC_NULL },
    { "BOOLEAN", SKEP_TYPE_BOOLEAN, JDBC_BOOLEAN },
    { "STRING", SKEP_TYPE_STRING, JDBC_VARCHAR },
    { "BINARY", SKEP_TYPE_BINARY, JDBC_BINARY },
    { "TINYINT", SKEP_TYPE_TINYINT, JDBC_TINYINT, 3 },
    { "SMALLINT", SKEP_TYPE_SMALLINT, JDBC_SMALLINT, 5 },
    { "INT", SKEP_TYPE_INT, JDBC_INTEGER, 10 },
    { "BIGINT", SKEP_TYPE_BIGINT, JDBC_BIGINT, 19 },
    { "FLOAT", SKEP_TYPE_FLOAT, JDBC_FLOAT, 7 },
    { "DOUBLE", SKEP_TYPE_DOUBLE, JDBC_DOUBLE, 15 },
    { "DECIMAL", SKEP_TYPE_DECIMAL, JDBC_DECIMAL, SKEP_MAX_PRECISION },
    { "DATE", SKEP_TYPE_DATE, JDBC_DATE },
    { "TIMESTAMP", SKEP_TYPE_TIMESTAMP, JDBC_TIMESTAMP },
    { "ARRAY", SKEP_TYPE_ARRAY, JDBC_ARRAY },
    { "MAP", SKEP_TYPE_MAP, JDBC_JAVA_OBJECT },
    { "STRUCT", SKEP_TYPE_STRUCT, JDBC_STRUCT },
    { "CHAR", SKEP_TYPE_STRING, JDBC_CHAR },
    { "VARCHAR", SKEP_TYPE_STRING, JDBC_VARCHAR },
    { "INTERVAL_YEAR_MONTH", SKEP_TYPE_YEAR_MONTH, JDBC_OTHER },
    { "INTERVAL_DAY_TIME", SKEP_TYPE_DAY_TIME, JDBC_OTHER },
};

bool skep_list_types(SkepListing *listing, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(jdbc_types); i++) {
        bool is_number = jdbc_types[i].precision > 0;
        bool is_nested = jdbc_types[i].id >= SKEP_TYPE_ARRAY;
        skep_listing_set_text(listing, "TYPE_NAME", jdbc_types[i].name);
        skep_listing_set_number(listing, "DATA_TYPE", jdbc_types[i].jdbc_type);
        skep_listing_set_number(listing, "NULLABLE", true);
        skep_listing_set_number(listing, "CASE_SENSITIVE",
                                strcmp(jdbc_types[i].name, "STRING") == 0);
        skep_listing_set_number(listing, "SEARCHABLE", is_nested ? NOT_SEARCHABLE : SEARCHABLE);
        skep_listing_set_number(listing, "UNSIGNED_ATTRIBUTE", !is_number);
        skep_listing_set_number(listing, "FIXED_PREC_SCALE", false);
        skep_listing_set_number(listing, "AUTO_INCREMENT", false);
        skep_listing_set_number(listing, "MINIMUM_SCALE", 0);
        skep_listing_set_number(listing, "MAXIMUM_SCALE", 0);
        if (is_number) {
            skep_listing_set_number(listing, "PRECISION", jdbc_types[i].precision);
            skep_listing_set_number(listing, "NUM_PREC_RADIX", 10);
        }
        skep_listing_end_row(listing);
    }
    return true;
}

static int jdbc_type_of(const SkepType *type)
{
    if (type->id == SKEP_TYPE_STRING && type->padded)
        return JDBC_CHAR;
    SkepTypeId id = skep_type_is_timestamp(type) ? SKEP_TYPE_TIMESTAMP : type->id;
    for (size_t i = 0; i < G_N_ELEMENTS(jdbc_types); i++) {
        if (jdbc_types[i].id == id)
            return jdbc_types[i].jdbc_type;
    }
    return JDBC_OTHER;
}

/* Spark gives the bytes of a value, and -1 here stands for its NULL. Tools read a decimal's
 * precision and a VARCHAR's length from this column, so those two are as JDBC defines them. */
static int64_t column_size(const SkepType *type)
{
    if (type->id == SKEP_TYPE_DECIMAL)
        return type->precision;
    if (type->id == SKEP_TYPE_STRING && type->bounded)
        return type->length;
    return type->physical < SKEP_PHYSICAL_STRING ? (int64_t) skep_physical_size(type->physical)
                                                 : -1;
}

static int decimal_digits(const SkepType *type)
{
    if (type->id == SKEP_TYPE_BOOLEAN || skep_type_is_integral(type))
        return 0;
    if (skep_type_is_floating(type))
        return type->id == SKEP_TYPE_FLOAT ? 7 : 15;
    if (skep_type_is_timestamp(type))
        return MICROSECOND_DIGITS;
    return type->id == SKEP_TYPE_DECIMAL ? type->scale : -1;
}

void skep_listing_set_type(SkepListing *listing, const SkepType *type)
{
    skep_listing_set_number(listing, "DATA_TYPE", jdbc_type_of(type));
    skep_listing_set_text(listing, "TYPE_NAME", skep_type_sql(listing->context->arena, type));
    if (column_size(type) >= 0)
        skep_listing_set_number(listing, "COLUMN_SIZE", column_size(type));
    if (decimal_digits(type) >= 0)
        skep_listing_set_number(listing, "DECIMAL_DIGITS", decimal_digits(type));
    if (skep_type_is_numeric(type))
        skep_listing_set_number(listing, "NUM_PREC_RADIX", 10);
}
