/* xml.h - XML documents to vectors and back, and their schema, by Spark's rules.
 *
 * An element is a struct: its attributes are fields with a prefix, its text is the field _VALUE,
 * and children that repeat are an array. */
#pragma once

#include <libxml/tree.h>

#include "codecs/slots.h"
#include "codecs/value_formats.h"

G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlDoc, xmlFreeDoc)

/* Never opens a file or the network, and refuses a document that declares entities. */
xmlDoc *skep_xml_parse(const char *text, size_t length, GError **error);

typedef struct {
    SkepValueFormats formats;
    SkepParseMode mode;
    const char *corrupt_column, *row_tag, *value_tag, *item_tag, *attribute_prefix, *indent;
    const char *null_value; /* or NULL */
    bool exclude_attributes, ignore_namespaces, trims;
} SkepXmlOptions;

/* Before use, `formats` must be prepared. */
SkepXmlOptions *skep_xml_options_new(SkepArena *arena, const SkepContext *context);
bool skep_xml_options_set(SkepXmlOptions *options, const char *key, const char *value,
                          GError **error);

/* Adds one row to slots of a STRUCT. It fails for a malformed document in FAILFAST mode. */
bool skep_xml_read(const SkepXmlOptions *options, SkepArena *arena, SkepSlots *rows,
                   const char *text, size_t length, GError **error);
const SkepType *skep_xml_infer(const SkepXmlOptions *options, SkepArena *arena, const char *text,
                               size_t length);
/* A row of a STRUCT. It fails for a field or key that is no XML name. */
bool skep_xml_write(const SkepXmlOptions *options, GString *text, const SkepVector *vector,
                    size_t row, GError **error);
