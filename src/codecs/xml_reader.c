/* xml_reader.c - reads an XML document as a struct, and finds the struct that suits it. */
#include "codecs/shape.h"
#include "codecs/xml.h"
#include "types/cursor.h"

typedef struct {
    const SkepXmlOptions *options;
    SkepArena *arena;
    const char *misfit; /* the first text that did not suit its type */
    const SkepType *misfit_type;
} Reader;

/* An attribute, a child element or a piece of text, under the name of its field. */
typedef struct {
    const char *name;
    const xmlNode *element; /* NULL for the other two */
    const char *text;
    const xmlNode *parent; /* for inference, where the members of several elements meet */
} Member;

typedef struct {
    Member *items;
    size_t n;
} Members;

/* Members. */

static const char *tidy_text(const Reader *reader, const char *text)
{
    char *copy = skep_arena_strdup(reader->arena, text);
    return reader->options->trims ? g_strstrip(copy) : copy;
}

static const char *field_name(const Reader *reader, const char *prefix, const xmlNs *space,
                              const xmlChar *name)
{
    bool qualified = space != NULL && space->prefix != NULL && !reader->options->ignore_namespaces;
    const char *parts[] = { prefix, qualified ? (const char *) space->prefix : "",
                            qualified ? ":" : "", (const char *) name };
    char *start =
        skep_arena_alloc(reader->arena, strlen(parts[0]) + strlen(parts[1]) + strlen(parts[3]) + 2);
    char *end = start;
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        end = stpcpy(end, parts[i]);
    return start;
}

static void add_member(const Reader *reader, Members *members, Member member)
{
    members->items =
        skep_arena_grow_array(reader->arena, members->items, members->n, sizeof member);
    members->items[members->n++] = member;
}

static Members members_of(const Reader *reader, const xmlNode *element)
{
    const SkepXmlOptions *options = reader->options;
    Members members = { 0 };
    for (const xmlAttr *each = element->properties; each && !options->exclude_attributes;
         each = each->next) {
        const xmlChar *value = each->children != NULL ? each->children->content : NULL;
        add_member(reader, &members,
                   (Member){ field_name(reader, options->attribute_prefix, each->ns, each->name),
                             NULL, tidy_text(reader, value != NULL ? (const char *) value : "") });
    }
    for (const xmlNode *child = element->children; child != NULL; child = child->next) {
        if (child->type == XML_ELEMENT_NODE)
            add_member(reader, &members,
                       (Member){ field_name(reader, "", child->ns, child->name), child });
        else if (child->type == XML_TEXT_NODE && !xmlIsBlankNode(child))
            add_member(reader, &members,
                       (Member){ options->value_tag, NULL,
                                 tidy_text(reader, (const char *) child->content) });
    }
    return members;
}

static bool has_child_elements(const xmlNode *element)
{
    return xmlFirstElementChild((xmlNode *) element) != NULL;
}

/* An element with others inside it gives their XML. */
static const char *text_of(const Reader *reader, Member member)
{
    if (member.element == NULL)
        return member.text;
    const xmlNode *only = member.element->children;
    if (only != NULL && only->next == NULL && only->type == XML_TEXT_NODE)
        return tidy_text(reader, (const char *) only->content);
    bool as_markup = has_child_elements(member.element);
    xmlBuffer *buffer = xmlBufferCreate();
    for (xmlNode *child = member.element->children; child != NULL; child = child->next) {
        if (as_markup)
            xmlNodeDump(buffer, child->doc, child, 0, 0);
        else if (child->type == XML_TEXT_NODE)
            xmlBufferCat(buffer, child->content);
    }
    const char *text = tidy_text(reader, (const char *) xmlBufferContent(buffer));
    xmlBufferFree(buffer);
    return text;
}

/* Reading. */

static void read_member(Reader *reader, SkepSlots *slots, size_t slot, Member member);

static void read_flat(Reader *reader, SkepSlots *slots, size_t slot, const char *text)
{
    const SkepType *type = slots->vector.type;
    if (g_strcmp0(text, reader->options->null_value) == 0 ||
        (text[0] == '\0' && type->id != SKEP_TYPE_STRING))
        return;
    if (skep_value_formats_read(&reader->options->formats, &slots->vector, slot, text,
                                strlen(text))) {
        skep_slots_set_valid(slots, slot);
    } else if (reader->misfit == NULL) {
        reader->misfit = text;
        reader->misfit_type = type;
    }
}

/* Takes all the members of this name into an array, or the last of them into anything else. */
static void read_field(Reader *reader, SkepSlots *slots, size_t slot, const char *name,
                       Members members)
{
    bool is_array = slots->vector.type->id == SKEP_TYPE_ARRAY;
    SkepRange range = { is_array ? (uint32_t) slots->children->n_claimed : 0, 0 };
    for (size_t i = 0; i < members.n; i++) {
        if (strcmp(members.items[i].name, name) != 0)
            continue;
        if (!is_array) {
            skep_slots_clear(slots, slot);
            read_member(reader, slots, slot, members.items[i]);
            continue;
        }
        size_t item = skep_slots_claim(slots->children, reader->arena);
        read_member(reader, slots->children, item, members.items[i]);
        range.length++;
        ((SkepRange *) slots->vector.data)[slot] = range;
        skep_slots_set_valid(slots, slot);
    }
}

static void read_map(Reader *reader, SkepSlots *slots, size_t slot, Members members)
{
    SkepSlots *entries = slots->children;
    ((SkepRange *) slots->vector.data)[slot] =
        (SkepRange){ (uint32_t) entries->n_claimed, (uint32_t) members.n };
    for (size_t i = 0; i < members.n; i++) {
        const char *key = members.items[i].name;
        size_t entry = skep_slots_claim(entries, reader->arena);
        skep_slots_set_valid(entries, entry);
        skep_slots_set_string(&entries->children[0], entry, skep_string(key, strlen(key)));
        read_field(reader, &entries->children[1], entry, key, (Members){ &members.items[i], 1 });
    }
}

static void read_member(Reader *reader, SkepSlots *slots, size_t slot, Member member)
{
    const SkepType *type = slots->vector.type;
    if (!skep_type_is_nested(type) || member.element == NULL) {
        read_flat(reader, slots, slot, text_of(reader, member));
        return;
    }
    Members members = members_of(reader, member.element);
    if (type->id == SKEP_TYPE_ARRAY)
        read_field(reader, slots, slot, reader->options->item_tag, members);
    else if (type->id == SKEP_TYPE_MAP)
        read_map(reader, slots, slot, members);
    for (size_t i = 0; i < type->n_fields; i++)
        read_field(reader, &slots->children[i], slot, type->fields[i].name, members);
    skep_slots_set_valid(slots, slot);
}

bool skep_xml_read(const SkepXmlOptions *options, SkepArena *arena, SkepSlots *rows,
                   const char *text, size_t length, GError **error)
{
    bool strict = options->mode == SKEP_PARSE_FAILFAST;
    Reader reader = { options, arena };
    size_t row = skep_slots_claim(rows, arena);
    skep_slots_set_valid(rows, row);
    g_autoptr(xmlDoc) document = skep_xml_parse(text, length, strict ? error : NULL);
    if (document != NULL)
        read_member(&reader, rows, row, (Member){ .element = xmlDocGetRootElement(document) });
    if (document != NULL && reader.misfit == NULL)
        return true;
    if (strict && reader.misfit != NULL)
        return skep_fail(error, SKEP_ERROR_MALFORMED_RECORD_IN_PARSING__WITHOUT_SUGGESTION,
                         "An XML document is malformed: '%.200s' is no %s.", reader.misfit,
                         skep_type_sql(arena, reader.misfit_type));
    const SkepType *type = rows->vector.type;
    for (size_t i = 0; i < type->n_fields; i++) {
        if (type->fields[i].type->id == SKEP_TYPE_STRING &&
            g_str_equal(type->fields[i].name, options->corrupt_column))
            skep_slots_set_string(&rows->children[i], row, skep_string(text, length));
    }
    return !strict;
}

/* Inference. */

static bool reads_as(const Reader *reader, SkepTypeId id, const char *text)
{
    int64_t storage;
    SkepVector probe = { skep_type(id), &storage, .physical = skep_type(id)->physical };
    return skep_value_formats_read(&reader->options->formats, &probe, 0, text, strlen(text));
}

static SkepTypeId type_of_text(const Reader *reader, const char *text)
{
    size_t length = strlen(text);
    SkepCursor cursor = skep_cursor(text, length);
    if (length == 0 || g_strcmp0(text, reader->options->null_value) == 0)
        return SKEP_TYPE_NULL;
    if (skep_cursor_is_word(cursor, "true") || skep_cursor_is_word(cursor, "false"))
        return SKEP_TYPE_BOOLEAN;
    if (reads_as(reader, SKEP_TYPE_BIGINT, text))
        return SKEP_TYPE_BIGINT;
    if (strchr("dDfF", text[length - 1]) == NULL && reads_as(reader, SKEP_TYPE_DOUBLE, text))
        return SKEP_TYPE_DOUBLE;
    if (strchr(text, ':') == NULL && reads_as(reader, SKEP_TYPE_DATE, text))
        return SKEP_TYPE_DATE;
    return reads_as(reader, SKEP_TYPE_TIMESTAMP, text) ? SKEP_TYPE_TIMESTAMP : SKEP_TYPE_STRING;
}

static const SkepType *type_of_members(const Reader *reader, Members members);

static bool is_plain(const Reader *reader, const xmlNode *element)
{
    return element == NULL ||
           (!has_child_elements(element) &&
            (element->properties == NULL || reader->options->exclude_attributes));
}

/* The members that make the struct at one place: those of all the elements that stand there. */
typedef struct {
    SkepShape *flat;
    Members parts;
    bool repeats, nests;
} Place;

static void add_to_place(const Reader *reader, Place *place, Member member)
{
    if (is_plain(reader, member.element))
        skep_shape_see(place->flat, skep_type(type_of_text(reader, text_of(reader, member))));
    else
        place->nests = true;
    Members parts = member.element != NULL ? members_of(reader, member.element) : (Members){ 0 };
    for (size_t i = 0; i < parts.n; i++) {
        parts.items[i].parent = member.element;
        add_member(reader, &place->parts, parts.items[i]);
    }
}

static int compare_names(const void *a, const void *b, void *unused)
{
    return strcmp(((const Member *) a)->name, ((const Member *) b)->name);
}

static const SkepType *type_of_place(const Reader *reader, const Member *members, size_t count)
{
    Place place = { skep_shape_new(reader->arena, skep_type(SKEP_TYPE_STRING)) };
    for (size_t i = 0; i < count; i++) {
        place.repeats |= i > 0 && members[i].parent == members[i - 1].parent;
        add_to_place(reader, &place, members[i]);
    }
    const SkepType *type = place.nests ? type_of_members(reader, place.parts)
                                       : skep_shape_type(place.flat, reader->arena);
    if (type->id == SKEP_TYPE_NULL)
        type = skep_type(SKEP_TYPE_STRING);
    return place.repeats ? skep_type_array(reader->arena, type, true) : type;
}

static const SkepType *type_of_members(const Reader *reader, Members members)
{
    g_qsort_with_data(members.items, (int) members.n, sizeof(Member), compare_names, NULL);
    SkepField *fields = skep_new_array(reader->arena, SkepField, members.n);
    size_t n_fields = 0;
    for (size_t first = 0, end = 0; first < members.n; first = end) {
        const Member *member = &members.items[first];
        while (end < members.n && g_str_equal(members.items[end].name, member->name))
            end++;
        fields[n_fields++] =
            (SkepField){ member->name, type_of_place(reader, member, end - first), true };
    }
    return skep_type_struct(reader->arena, fields, n_fields);
}

const SkepType *skep_xml_infer(const SkepXmlOptions *options, SkepArena *arena, const char *text,
                               size_t length)
{
    Reader reader = { options, arena };
    g_autoptr(xmlDoc) document = skep_xml_parse(text, length, NULL);
    if (document != NULL)
        return type_of_members(&reader, members_of(&reader, xmlDocGetRootElement(document)));
    SkepField corrupt = { options->corrupt_column, skep_type(SKEP_TYPE_STRING), true };
    return skep_type_struct(arena, &corrupt, 1);
}
