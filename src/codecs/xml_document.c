/* xml_document.c - parsing XML safely, and the options of the XML functions. */
#include <libxml/parser.h>
#include <libxml/parserInternals.h>

#include "codecs/xml.h"

#define MOST_KEPT_BYTES (64 << 10)

/* libxml2 wants this before any thread uses it. */
__attribute__((constructor)) static void start_library(void)
{
    xmlInitParser();
}

static void ignore_error(void *data, xmlError *problem)
{
}

/* Entities can name files, or expand without bound. */
static void stop_at_entity(void *parser, const xmlChar *name, int type, const xmlChar *public_id,
                           const xmlChar *system_id, xmlChar *content)
{
    xmlStopParser(parser);
}

/* Making a parser costs more than a small document does, so each thread keeps one. It remembers
 * every name that it has seen, and is replaced once those take much room. */
static GPrivate kept_parser = G_PRIVATE_INIT((GDestroyNotify) xmlFreeParserCtxt);

static xmlParserCtxt *get_parser(void)
{
    xmlParserCtxt *parser = g_private_get(&kept_parser);
    if (parser != NULL)
        return parser;
    parser = xmlNewParserCtxt();
    parser->sax->serror = ignore_error;
    parser->sax->entityDecl = stop_at_entity;
    g_private_set(&kept_parser, parser);
    return parser;
}

/* From a string and not from a buffer, which libxml2 tries to refill at every token. */
static xmlDoc *parse_string(xmlParserCtxt *parser, const char *text, size_t length)
{
    g_autofree char *terminated = g_strndup(text, length);
    xmlCtxtReset(parser);
    parser->nsNr = 0; /* before libxml2 2.10, a malformed document's namespaces outlive the reset */
    xmlCtxtUseOptions(parser, XML_PARSE_NONET | XML_PARSE_NOCDATA | XML_PARSE_NOERROR |
                                  XML_PARSE_NOWARNING | XML_PARSE_IGNORE_ENC | XML_PARSE_COMPACT);
    inputPush(parser, xmlNewStringInputStream(parser, (const xmlChar *) terminated));
    xmlParseDocument(parser);
    xmlDoc *document = g_steal_pointer(&parser->myDoc);
    if (!parser->wellFormed)
        g_clear_pointer(&document, xmlFreeDoc);
    return document;
}

xmlDoc *skep_xml_parse(const char *text, size_t length, GError **error)
{
    if (memchr(text, '\0', length) != NULL) {
        skep_fail(error, SKEP_ERROR_MALFORMED_RECORD_IN_PARSING__WITHOUT_SUGGESTION,
                  "An XML document is malformed: it holds a NUL.");
        return NULL;
    }
    xmlParserCtxt *parser = get_parser();
    xmlDoc *document = parse_string(parser, text, length);
    bool stopped = parser->errNo == XML_ERR_USER_STOP;
    if (document == NULL || stopped || xmlDocGetRootElement(document) == NULL) {
        const char *reason = stopped ? "Entities cannot be declared" : parser->lastError.message;
        reason = reason != NULL ? reason : "The document is empty";
        skep_fail(error, SKEP_ERROR_MALFORMED_RECORD_IN_PARSING__WITHOUT_SUGGESTION,
                  "An XML document is malformed: %.*s.", (int) strcspn(reason, "\n"), reason);
        g_clear_pointer(&document, xmlFreeDoc);
    }
    if (stopped || length > MOST_KEPT_BYTES || xmlDictGetUsage(parser->dict) > MOST_KEPT_BYTES)
        g_private_replace(&kept_parser, NULL);
    return document;
}

SkepXmlOptions *skep_xml_options_new(SkepArena *arena, const SkepContext *context)
{
    SkepXmlOptions *options = skep_new(arena, SkepXmlOptions);
    *options = (SkepXmlOptions){
        .formats = skep_value_formats(arena, context),
        .corrupt_column = "_corrupt_record",
        .row_tag = "ROW",
        .value_tag = "_VALUE",
        .item_tag = "item",
        .attribute_prefix = "_",
        .indent = "    ",
        .trims = true,
    };
    return options;
}

bool skep_xml_options_set(SkepXmlOptions *options, const char *key, const char *value,
                          GError **error)
{
    const struct {
        const char *key;
        const char **text;
        bool *flag;
    } known[] = {
        { "columnNameOfCorruptRecord", &options->corrupt_column },
        { "rowTag", &options->row_tag },
        { "valueTag", &options->value_tag },
        { "arrayElementName", &options->item_tag },
        { "attributePrefix", &options->attribute_prefix },
        { "indent", &options->indent },
        { "nullValue", &options->null_value },
        { "excludeAttribute", .flag = &options->exclude_attributes },
        { "ignoreNamespace", .flag = &options->ignore_namespaces },
        { "ignoreSurroundingSpaces", .flag = &options->trims },
    };
    for (size_t i = 0; i < G_N_ELEMENTS(known); i++) {
        if (g_ascii_strcasecmp(key, known[i].key) != 0)
            continue;
        if (known[i].flag != NULL)
            return skep_boolean_option(key, value, known[i].flag, error);
        *known[i].text = skep_arena_strdup(options->formats.arena, value);
    }
    if (g_ascii_strcasecmp(key, "mode") == 0)
        return skep_parse_mode_option(value, &options->mode, error);
    if (g_ascii_strcasecmp(key, "rowValidationXSDPath") == 0 ||
        g_ascii_strcasecmp(key, "wildcardColName") == 0)
        return skep_fail(error, SKEP_ERROR_FEATURE_NOT_SUPPORTED, "The option %s is not supported.",
                         key);
    return skep_value_formats_set(&options->formats, key, value, error);
}
