/* sentences.c - text as sentences of words. */
#include <unicode/ubrk.h>
#include <unicode/utext.h>

#include "functions/string/characters.h"
#include "vector/builder.h"

static bool is_word_part(gunichar character)
{
    return g_unichar_isalnum(character) || g_unichar_ismark(character);
}

/* As in Java, well-known, don't and 1,000.5 are one word each. */
static bool joins(gunichar before, gunichar mark, gunichar after)
{
    if (g_unichar_isdigit(before) && g_unichar_isdigit(after))
        return mark == '.' || mark == ',' || mark == '\'';
    return g_unichar_isalpha(before) && g_unichar_isalpha(after) &&
           (mark == '-' || mark == '_' || mark == '\'' || mark == '.' || mark == '"');
}

static size_t word_end(SkepSlice text, size_t end)
{
    gunichar last = 0;
    for (size_t next = end; next < text.length; end = next) {
        gunichar character = skep_next_character(text, &next);
        size_t after = next;
        if (!is_word_part(character) &&
            (next == text.length || !joins(last, character, skep_next_character(text, &after))))
            break;
        last = character;
    }
    return end;
}

static void add_words(SkepBuilder *sentence, SkepSlice text)
{
    for (size_t start = 0; start < text.length;) {
        size_t end = word_end(text, start);
        if (end > start)
            skep_builder_append_bytes(sentence->children, text.bytes + start, end - start);
        start = end > start ? end : skep_character_end(text, start);
    }
    skep_builder_end_nested(sentence);
}

static bool sentences(SkepCall *call, SkepVector *out, GError **error)
{
    UErrorCode status = U_ZERO_ERROR;
    if (call->local == NULL)
        call->local =
            skep_arena_own(call->lasting_arena, ubrk_open(UBRK_SENTENCE, "", NULL, 0, &status),
                           (GDestroyNotify) ubrk_close);
    SkepBuilder *rows = skep_builder_new(call->arena, out->type);
    UText source = UTEXT_INITIALIZER;
    for (size_t row = 0; row < call->n_rows && U_SUCCESS(status); row++) {
        if (skep_vector_is_null(&call->args[0], row)) {
            skep_builder_append_null(rows);
            continue;
        }
        SkepSlice text = skep_text_arg(call, 0, row);
        ubrk_setUText(call->local,
                      utext_openUTF8(&source, text.bytes, (int64_t) text.length, &status), &status);
        for (int32_t start = 0, end;
             U_SUCCESS(status) && (end = ubrk_next(call->local)) != UBRK_DONE; start = end)
            add_words(rows->children, skep_slice_between(text, start, end));
        skep_builder_end_nested(rows);
    }
    utext_close(&source);
    *out = *rows->vector;
    return U_SUCCESS(status) || skep_fail(error, SKEP_ERROR_INTERNAL_ERROR,
                                          "Cannot find sentences: %s.", u_errorName(status));
}

static bool bind_sentences(SkepBinding *binding, GError **error)
{
    const SkepType *words = skep_type_array(binding->arena, skep_type(SKEP_TYPE_STRING), false);
    binding->result_type = skep_type_array(binding->arena, words, false);
    return true;
}

const SkepFunction skep_sentence_functions[] = {
    {
        .name = "sentences",
        .flags = SKEP_TAKES_NULLS,
        .doc = "An array for each sentence, of its words. The same rules serve every language.",
        .examples = SKEP_EXAMPLES(
            { "sentences('Bees hum. Do wasps?')", "[[\"Bees\",\"hum\"],[\"Do\",\"wasps\"]]" }),
        .overloads = SKEP_OVERLOADS(
            { .signature = "(str STRING, language STRING = '', country STRING = '') -> ANY",
              .kernel = sentences,
              .bind = bind_sentences }),
    },
    { 0 },
};
