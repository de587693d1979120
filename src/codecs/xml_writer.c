/* xml_writer.c - a struct as an XML element. */
#include "codecs/xml.h"
#include "vector/value_text.h"

typedef struct {
    const SkepXmlOptions *options;
    GString *text;
    int depth;
    GError **error;
} Writer;

/* A field of a struct, or an entry of a map. */
typedef struct {
    const char *name;
    const SkepVector *values;
    size_t row;
} Member;

static bool write_member(Writer *writer, Member member);

static bool check_name(const Writer *writer, const char *name)
{
    return xmlValidateName((const xmlChar *) name, 0) == 0 ||
           skep_fail(writer->error, SKEP_ERROR_INVALID_PARAMETER_VALUE__STRING,
                     "'%.200s' cannot be a name in XML.", name);
}

static void write_text(Writer *writer, Member member, bool in_quotes)
{
    GString *text = writer->text;
    size_t start = text->len;
    if (skep_vector_is_null(member.values, member.row))
        g_string_append(text, writer->options->null_value);
    else
        skep_value_formats_write(&writer->options->formats, text, member.values, member.row);
    if (start + strcspn(text->str + start, "&<>\"") == text->len)
        return;
    g_autoptr(GString) plain = g_string_new_len(text->str + start, (gssize) (text->len - start));
    g_string_truncate(text, start);
    for (size_t i = 0; i < plain->len; i++) {
        char c = plain->str[i];
        if (c == '&' || c == '<')
            g_string_append(text, c == '&' ? "&amp;" : "&lt;");
        else if (c == '"' && in_quotes)
            g_string_append(text, "&quot;");
        else if (c == '>' && i > 0 && plain->str[i - 1] == ']') /* never ]]> */
            g_string_append(text, "&gt;");
        else
            g_string_append_c(text, c);
    }
}

static void start_line(const Writer *writer)
{
    if (writer->options->indent[0] == '\0')
        return;
    g_string_append_c(writer->text, '\n');
    for (int i = 0; i < writer->depth; i++)
        g_string_append(writer->text, writer->options->indent);
}

static bool is_left_out(const Writer *writer, Member member)
{
    return writer->options->null_value == NULL && skep_vector_is_null(member.values, member.row);
}

static bool is_attribute(const Writer *writer, Member member)
{
    return g_str_has_prefix(member.name, writer->options->attribute_prefix) &&
           !g_str_equal(member.name, writer->options->value_tag);
}

static bool write_attribute(Writer *writer, Member member)
{
    const char *name = member.name + strlen(writer->options->attribute_prefix);
    g_string_append(g_string_append(g_string_append_c(writer->text, ' '), name), "=\"");
    write_text(writer, member, true);
    g_string_append_c(writer->text, '"');
    return check_name(writer, name);
}

/* Names that it has to make are added to `names`. */
static GArray *members_of(const Writer *writer, Member parent, GPtrArray *names)
{
    const SkepVector *vector = parent.values;
    const SkepType *type = vector->type;
    GArray *members = g_array_new(false, false, sizeof(Member));
    for (size_t i = 0; i < type->n_fields; i++) {
        Member field = { type->fields[i].name, &vector->children[i],
                         skep_vector_slot(vector, parent.row) };
        g_array_append_val(members, field);
    }
    SkepRange range =
        type->element != NULL ? skep_vector_range(vector, parent.row) : (SkepRange){ 0 };
    for (size_t item = range.offset; item < range.offset + range.length; item++) {
        Member member = { writer->options->item_tag, vector->children, item };
        if (type->id == SKEP_TYPE_MAP) {
            GString *key = g_string_new(NULL);
            skep_value_append_text(key, &vector->children->children[0], item, SKEP_TEXT_CAST,
                                   writer->options->formats.time_zone);
            member = (Member){ key->str, &vector->children->children[1], item };
            g_ptr_array_add(names, g_string_free(key, false));
        }
        g_array_append_val(members, member);
    }
    return members;
}

/* From after the element's name to before its end tag, which an empty one does not need. */
static bool write_nested(Writer *writer, Member parent, bool *is_empty)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GArray) members = members_of(writer, parent, names);
    bool fine = true;
    for (guint i = 0; fine && i < members->len; i++) {
        Member member = g_array_index(members, Member, i);
        if (is_attribute(writer, member) && !is_left_out(writer, member))
            fine = write_attribute(writer, member);
    }
    g_string_append_c(writer->text, '>');
    size_t start = writer->text->len;
    bool has_text = false;
    writer->depth++;
    for (guint i = 0; fine && i < members->len; i++) {
        Member member = g_array_index(members, Member, i);
        if (is_attribute(writer, member) || is_left_out(writer, member))
            continue;
        has_text = g_str_equal(member.name, writer->options->value_tag);
        if (has_text)
            write_text(writer, member, false);
        else
            fine = write_member(writer, member);
    }
    writer->depth--;
    *is_empty = writer->text->len == start;
    if (!*is_empty && !has_text)
        start_line(writer);
    return fine;
}

static bool write_element(Writer *writer, Member member)
{
    GString *text = writer->text;
    bool is_empty = false;
    if (writer->depth > 0)
        start_line(writer);
    g_string_append(g_string_append_c(text, '<'), member.name);
    if (!skep_type_is_nested(member.values->type) ||
        skep_vector_is_null(member.values, member.row)) {
        g_string_append_c(text, '>');
        write_text(writer, member, false);
    } else if (!write_nested(writer, member, &is_empty)) {
        return false;
    }
    if (is_empty)
        g_string_insert_c(text, (gssize) text->len - 1, '/');
    else
        g_string_append_c(g_string_append(g_string_append(text, "</"), member.name), '>');
    return check_name(writer, member.name);
}

/* An array repeats its element. */
static bool write_member(Writer *writer, Member member)
{
    if (member.values->type->id != SKEP_TYPE_ARRAY ||
        skep_vector_is_null(member.values, member.row))
        return write_element(writer, member);
    SkepRange range = skep_vector_range(member.values, member.row);
    for (size_t row = range.offset; row < range.offset + range.length; row++) {
        Member item = { member.name, member.values->children, row };
        if (!is_left_out(writer, item) && !write_element(writer, item))
            return false;
    }
    return true;
}

bool skep_xml_write(const SkepXmlOptions *options, GString *text, const SkepVector *vector,
                    size_t row, GError **error)
{
    Writer writer = { options, text, 0, error };
    if (!write_element(&writer, (Member){ options->row_tag, vector, row }))
        return false;
    if (options->indent[0] == '\0')
        g_string_append_c(text, '\n');
    return true;
}
