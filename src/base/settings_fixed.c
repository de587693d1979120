/* settings_fixed.c - settings that change answers, of which Skep has only the default.
 *
 * One that only turns an error into an answer is not listed, since that error is plain to see. */
#include "base/settings_fixed.h"

static const struct {
    const char *name;
    const char *value; /* empty if the default is not to be set */
} fixed_settings[] = {
    { "fs.defaultFS", "file:///" },
    { "hive.exec.default.partition.name", "__HIVE_DEFAULT_PARTITION__" },
    { "hive.metastore.uris", "" },
    { "spark.sql.ansi.relationPrecedence", "false" },
    { "spark.sql.binaryOutputStyle", "" },
    { "spark.sql.catalog.spark_catalog", "builtin" },
    { "spark.sql.charAsVarchar", "false" },
    { "spark.sql.columnNameOfCorruptRecord", "_corrupt_record" },
    { "spark.sql.defaultCatalog", "spark_catalog" },
    { "spark.sql.defaultColumn.useNullsForMissingDefaultValues", "true" },
    { "spark.sql.files.ignoreCorruptFiles", "false" },
    { "spark.sql.files.ignoreInvalidPartitionPaths", "false" },
    { "spark.sql.files.ignoreMissingFiles", "false" },
    { "spark.sql.function.concatBinaryAsString", "false" },
    { "spark.sql.function.eltOutputAsString", "false" },
    { "spark.sql.icu.caseMappings.enabled", "true" },
    { "spark.sql.json.enableExactStringParsing", "true" },
    { "spark.sql.json.enablePartialResults", "true" },
    { "spark.sql.jsonGenerator.ignoreNullFields", "true" },
    { "spark.sql.lateralColumnAlias.enableImplicitResolution", "true" },
    { "spark.sql.legacy.allowNegativeScaleOfDecimal", "false" },
    { "spark.sql.legacy.castComplexTypesToString.enabled", "false" },
    { "spark.sql.legacy.charVarcharAsString", "false" },
    { "spark.sql.legacy.codingErrorAction", "false" },
    { "spark.sql.legacy.csv.enableDateTimeParsingFallback", "" },
    { "spark.sql.legacy.ctePrecedencePolicy", "CORRECTED" },
    { "spark.sql.legacy.decimal.retainFractionDigitsOnTruncate", "false" },
    { "spark.sql.legacy.disableMapKeyNormalization", "false" },
    { "spark.sql.legacy.exponentLiteralAsDecimal.enabled", "false" },
    { "spark.sql.legacy.fromDayTimeString.enabled", "false" },
    { "spark.sql.legacy.groupingIdWithAppendedUserGroupBy", "false" },
    { "spark.sql.legacy.histogramNumericPropagateInputType", "true" },
    { "spark.sql.legacy.integerGroupingId", "false" },
    { "spark.sql.legacy.json.allowEmptyString.enabled", "false" },
    { "spark.sql.legacy.json.enableDateTimeParsingFallback", "" },
    { "spark.sql.legacy.keepCommandOutputSchema", "false" },
    { "spark.sql.legacy.keepPartitionSpecAsStringLiteral", "false" },
    { "spark.sql.legacy.literal.pickMinimumPrecision", "true" },
    { "spark.sql.legacy.lpadRpadAlwaysReturnString", "false" },
    { "spark.sql.legacy.noCharPaddingInPredicate", "false" },
    { "spark.sql.legacy.nullInEmptyListBehavior", "" },
    { "spark.sql.legacy.nullValueWrittenAsQuotedEmptyStringCsv", "false" },
    { "spark.sql.legacy.parquet.nanosAsLong", "false" },
    { "spark.sql.legacy.parquet.returnNullStructIfAllFieldsMissing", "false" },
    { "spark.sql.legacy.parseNullPartitionSpecAsStringLiteral", "false" },
    { "spark.sql.legacy.parser.havingWithoutGroupByAsWhere", "false" },
    { "spark.sql.legacy.percentileDiscCalculation", "false" },
    { "spark.sql.legacy.scalarSubqueryCountBugBehavior", "false" },
    { "spark.sql.legacy.statisticalAggregate", "false" },
    { "spark.sql.legacy.truncateForEmptyRegexSplit", "false" },
    { "spark.sql.legacy.typeCoercion.datetimeToString.enabled", "false" },
    { "spark.sql.legacy.useCurrentConfigsForView", "false" },
    { "spark.sql.legacy.viewSchemaCompensation", "true" },
    { "spark.sql.orc.mergeSchema", "false" },
    { "spark.sql.parquet.binaryAsString", "false" },
    { "spark.sql.parquet.datetimeRebaseModeInWrite", "CORRECTED" },
    { "spark.sql.parquet.fieldId.read.enabled", "false" },
    { "spark.sql.parquet.inferTimestampNTZ.enabled", "true" },
    { "spark.sql.parquet.int96AsTimestamp", "true" },
    { "spark.sql.parquet.int96RebaseModeInWrite", "CORRECTED" },
    { "spark.sql.parquet.int96TimestampConversion", "false" },
    { "spark.sql.parquet.mergeSchema", "false" },
    { "spark.sql.parquet.writeLegacyFormat", "false" },
    { "spark.sql.preserveCharVarcharTypeInfo", "false" },
    { "spark.sql.prioritizeOrdinalResolutionInSort.enabled", "true" },
    { "spark.sql.readSideCharPadding", "true" },
    { "spark.sql.runSQLOnFiles", "true" },
    { "spark.sql.sources.partitionColumnTypeInference.enabled", "true" },
    { "spark.sql.stableDerivedColumnAlias.enabled", "false" },
    { "spark.sql.variant.allowDuplicateKeys", "false" },
};

bool skep_fixed_setting_check(const char *key, const char *value, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(fixed_settings); i++) {
        if (strcmp(fixed_settings[i].name, key) != 0)
            continue;
        g_autofree char *trimmed = g_strstrip(g_strdup(value));
        return g_ascii_strcasecmp(trimmed, fixed_settings[i].value) == 0 ||
               skep_fail(error, SKEP_ERROR_FEATURE_NOT_SUPPORTED,
                         "Cannot set %s to '%s': it changes answers, and Skep supports only '%s'.",
                         key, value, fixed_settings[i].value);
    }
    return true;
}
