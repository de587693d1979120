/* mixed.c - a format that passes each call on to the format of the file at hand. */
#include "storage/formats/mixed.h"

typedef struct {
    SkepFooter base;
    const SkepFormat *format;
    SkepFooter *inner;
    SkepArena *arena;
    SkepOptions options;
} MixedFooter;

typedef struct {
    const SkepFormat *format;
    SkepReadRequest request;
    SkepPieceReader *inner;
} MixedReader;

SkepFooter *skep_mixed_read_footer(const SkepFormat *format, SkepFile *file, SkepOptions options,
                                   GError **error)
{
    SkepFooter *inner = format->read_footer(format, file, options, error);
    if (inner == NULL)
        return NULL;
    SkepArena *arena = skep_arena_new(NULL);
    SkepOption *items = skep_new_unset(arena, SkepOption, options.n);
    for (size_t i = 0; i < options.n; i++)
        items[i] = (SkepOption){ skep_arena_strdup(arena, options.items[i].key),
                                 skep_arena_strdup(arena, options.items[i].value) };
    MixedFooter *footer = skep_new(arena, MixedFooter);
    *footer = (MixedFooter){
        .base = { .n_pieces = inner->n_pieces,
                  .memory_size = inner->memory_size + skep_arena_used(arena) },
        .format = format,
        .inner = inner,
        .arena = arena,
        .options = { items, options.n },
    };
    return &footer->base;
}

static void free_footer(SkepFooter *base)
{
    MixedFooter *footer = (MixedFooter *) base;
    footer->format->free_footer(footer->inner);
    skep_arena_free(footer->arena);
}

static SkepReadRequest inner_request(const SkepReadRequest *request)
{
    const MixedFooter *footer = (const MixedFooter *) request->footer;
    SkepReadRequest inner = *request;
    inner.footer = footer->inner;
    inner.options = footer->options;
    return inner;
}

static bool find_extents(const SkepReadRequest *request, size_t piece, GArray *extents)
{
    SkepReadRequest inner = inner_request(request);
    return ((const MixedFooter *) request->footer)->format->find_extents(&inner, piece, extents);
}

static SkepPieceReader *open_piece(const SkepReadRequest *request, size_t piece, GError **error)
{
    const MixedFooter *footer = (const MixedFooter *) request->footer;
    g_autofree MixedReader *reader = g_new(MixedReader, 1);
    *reader = (MixedReader){ footer->format, inner_request(request) };
    reader->inner = footer->format->open_piece(&reader->request, piece, error);
    return reader->inner == NULL ? NULL : (SkepPieceReader *) g_steal_pointer(&reader);
}

static bool advance(SkepPieceReader *base, size_t *n_rows, GError **error)
{
    MixedReader *reader = (MixedReader *) base;
    return reader->format->advance(reader->inner, n_rows, error);
}

static bool read_column(SkepPieceReader *base, size_t column, const uint32_t *rows, size_t n_rows,
                        SkepArena *arena, SkepVector *out, GError **error)
{
    MixedReader *reader = (MixedReader *) base;
    return reader->format->read_column(reader->inner, column, rows, n_rows, arena, out, error);
}

static void close_piece(SkepPieceReader *base)
{
    MixedReader *reader = (MixedReader *) base;
    reader->format->close_piece(reader->inner);
    g_free(reader);
}

const SkepFormat skep_format_mixed = {
    .name = "mixed",
    .extension = "",
    .free_footer = free_footer,
    .find_extents = find_extents,
    .open_piece = open_piece,
    .advance = advance,
    .read_column = read_column,
    .close_piece = close_piece,
};
