/* xpath.c - XPath 1.0 over XML text. As in Hive, names match without their namespaces. */
#include <libxml/xpath.h>

#include "codecs/xml.h"
#include "functions/arguments.h"
#include "functions/cast/converters.h"
#include "vector/builder.h"

/* Steps for one document, so that no path can keep a worker from its cancel. */
#define MAX_OPERATIONS 100000000

G_DEFINE_AUTOPTR_CLEANUP_FUNC(xmlXPathObject, xmlXPathFreeObject)

/* libxml2 writes into a compiled path as it runs, so each thread has its own. */
typedef struct {
    xmlXPathContext *context;
    xmlXPathCompExpr *path;
} Evaluator;

static void ignore_error(void *data, xmlError *problem)
{
}

static void ignore_message(void *data, const char *format, ...)
{
}

static Evaluator *evaluator_of(SkepCall *call, GError **error)
{
    if (call->local != NULL)
        return call->local;
    SkepArena *arena = call->lasting_arena;
    SkepSlice text = skep_text_arg(call, 1, 0);
    Evaluator *evaluator = skep_new(arena, Evaluator);
    evaluator->context =
        skep_arena_own(arena, xmlXPathNewContext(NULL), (GDestroyNotify) xmlXPathFreeContext);
    evaluator->context->error = ignore_error;
    evaluator->context->opLimit = MAX_OPERATIONS;
    evaluator->path = xmlXPathCtxtCompile(
        evaluator->context, (const xmlChar *) skep_arena_strndup(arena, text.bytes, text.length));
    if (evaluator->path == NULL) {
        skep_fail(error, SKEP_ERROR_INVALID_PARAMETER_VALUE__PATTERN, "'%.*s' is not an XPath.",
                  skep_slice_shown(text), text.bytes);
        return NULL;
    }
    skep_arena_own(arena, evaluator->path, (GDestroyNotify) xmlXPathFreeCompExpr);
    call->local = evaluator;
    return evaluator;
}

/* The parser bounds the depth. */
static void forget_namespaces(xmlNode *element)
{
    element->ns = NULL;
    for (xmlAttr *attribute = element->properties; attribute != NULL; attribute = attribute->next)
        attribute->ns = NULL;
    for (xmlNode *child = xmlFirstElementChild(element); child;
         child = xmlNextElementSibling(child))
        forget_namespaces(child);
}

static void append_owned(SkepBuilder *out, xmlChar *text)
{
    skep_builder_append_text(out, (const char *) text);
    xmlFree(text);
}

/* An element has no value of its own. */
static void append_nodes(SkepBuilder *out, const xmlNodeSet *nodes)
{
    for (int i = 0; nodes != NULL && i < nodes->nodeNr; i++) {
        const xmlNode *node = nodes->nodeTab[i];
        bool has_value = node->type != XML_ELEMENT_NODE && node->type != XML_DOCUMENT_NODE;
        append_owned(out->children, has_value ? xmlNodeGetContent(node) : NULL);
    }
    skep_builder_end_nested(out);
}

static void append_result(SkepBuilder *out, xmlXPathObject *result)
{
    const SkepType *type = out->vector->type;
    if (type->id == SKEP_TYPE_ARRAY) {
        append_nodes(out, result->nodesetval);
    } else if (type->id == SKEP_TYPE_STRING) {
        append_owned(out, xmlXPathCastToString(result));
    } else if (type->id == SKEP_TYPE_BOOLEAN) {
        skep_builder_append_integer(out, xmlXPathCastToBoolean(result));
    } else if (skep_type_is_floating(type)) {
        skep_builder_append_double(out, xmlXPathCastToNumber(result));
    } else {
        int64_t whole = skep_saturate_double(xmlXPathCastToNumber(result));
        skep_builder_append_integer(
            out, type->id == SKEP_TYPE_BIGINT ? whole : CLAMP(whole, INT32_MIN, INT32_MAX));
    }
}

static bool evaluate_row(SkepCall *call, SkepSlice text, SkepBuilder *out, GError **error)
{
    Evaluator *evaluator = evaluator_of(call, error);
    g_autoptr(xmlDoc) document =
        evaluator != NULL ? skep_xml_parse(text.bytes, text.length, error) : NULL;
    if (document == NULL)
        return false;
    forget_namespaces(xmlDocGetRootElement(document));
    evaluator->context->doc = document;
    evaluator->context->node = (xmlNode *) document;
    evaluator->context->opCount = 0;
    g_autoptr(xmlXPathObject) result = xmlXPathCompiledEval(evaluator->path, evaluator->context);
    if (result == NULL ||
        (out->vector->type->id == SKEP_TYPE_ARRAY && result->type != XPATH_NODESET))
        return skep_fail_at(error, SKEP_ERROR_INVALID_PARAMETER_VALUE__PATTERN, call->expr->span,
                            "The XPath %s.",
                            result == NULL ? "uses an unknown name or takes too many steps"
                                           : "does not select nodes");
    append_result(out, result);
    return skep_context_check(call->context, error);
}

static bool evaluate(SkepCall *call, SkepVector *out, GError **error)
{
    xmlSetGenericErrorFunc(NULL, ignore_message); /* for this thread */
    SkepBuilder *results = skep_builder_new(call->arena, out->type);
    for (size_t row = 0; row < call->n_rows; row++) {
        SkepSlice text = skep_text_arg(call, 0, row);
        if (text.length == 0 || skep_text_arg(call, 1, row).length == 0)
            skep_builder_append_null(results);
        else if (!evaluate_row(call, text, results, error))
            return false;
    }
    *out = *results->vector;
    return true;
}

#define XPATH(TYPE)                                                                                \
    SKEP_OVERLOADS({ "(xml STRING!, path const STRING!) -> " TYPE, evaluate,                       \
                     .flags = SKEP_FAILS | SKEP_MAY_GIVE_NULL })

const SkepFunction skep_xpath_functions[] = {
    {
        .name = "xpath",
        .doc = "The values of the text nodes and attributes that an XPath selects.",
        .examples =
            SKEP_EXAMPLES({ "xpath('<r><n>1</n><n>2</n></r>', 'r/n/text()')", "[\"1\",\"2\"]" }),
        .overloads = XPATH("ARRAY<STRING>"),
    },
    {
        .name = "xpath_string",
        .doc = "The text of the first node that an XPath selects; empty if there is none.",
        .examples = SKEP_EXAMPLES({ "xpath_string('<r><n>pen</n></r>', 'r/n')", "pen" }),
        .overloads = XPATH("STRING"),
    },
    {
        .name = "xpath_boolean",
        .doc = "Whether an XPath is true, or selects any node.",
        .examples = SKEP_EXAMPLES({ "xpath_boolean('<r><n>3</n></r>', 'r/n > 2')", "true" }),
        .overloads = XPATH("BOOLEAN"),
    },
    {
        .name = "xpath_short",
        .doc = "The value of an XPath as a SMALLINT; 0 if it is no number.",
        .examples = SKEP_EXAMPLES({ "xpath_short('<r><n>3</n></r>', 'r/n')", "3" }),
        .overloads = XPATH("SMALLINT"),
    },
    {
        .name = "xpath_int",
        .doc = "The value of an XPath as an INT; 0 if it is no number.",
        .examples = SKEP_EXAMPLES({ "xpath_int('<r><n>3</n><n>4</n></r>', 'count(r/n)')", "2" }),
        .overloads = XPATH("INT"),
    },
    {
        .name = "xpath_long",
        .doc = "The value of an XPath as a BIGINT; 0 if it is no number.",
        .examples = SKEP_EXAMPLES({ "xpath_long('<r id=\"7\"/>', 'r/@id')", "7" }),
        .overloads = XPATH("BIGINT"),
    },
    {
        .name = "xpath_float",
        .doc = "The value of an XPath as a FLOAT; NaN if it is no number.",
        .examples = SKEP_EXAMPLES({ "xpath_float('<r><n>1.5</n></r>', 'r/n')", "1.5" }),
        .overloads = XPATH("FLOAT"),
    },
    {
        .name = "xpath_double",
        .aliases = SKEP_ALIASES("xpath_number"),
        .doc = "The value of an XPath as a DOUBLE; NaN if it is no number.",
        .examples = SKEP_EXAMPLES({ "xpath_double('<r><n>1.5</n></r>', 'r/n * 3')", "4.5" }),
        .overloads = XPATH("DOUBLE"),
    },
    { 0 },
};
