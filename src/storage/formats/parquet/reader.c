/* reader.c - the Parquet format: a piece is a row group, and a column is opened when first read. */
#include "storage/formats/columns.h"
#include "storage/formats/parquet/leaf_reader.h"
#include "storage/formats/parquet/nested_reader.h"
#include "storage/formats/parquet/page_index.h"
#include "storage/formats/parquet/pages.h"
#include "storage/formats/registry.h"

typedef struct {
    bool opened;
    ParquetLeafReader *flat; /* both are NULL for a column that the file lacks */
    ParquetNestedReader *nested;
    uint64_t next_nested_row;
    ParquetPageIndex index; /* its `type` is NULL until it is read */
} Column;

typedef struct {
    SkepArena *arena;
    SkepReadRequest request;
    size_t row_group;
    uint64_t first_row; /* of the stretch */
    size_t length;
    Column *columns;
} RowGroupReader;

static SkepPieceReader *open_piece(const SkepReadRequest *request, size_t piece, GError **error)
{
    SkepArena *arena = skep_arena_new(request->context->memory);
    RowGroupReader *reader = skep_new(arena, RowGroupReader);
    *reader = (RowGroupReader){
        .arena = arena,
        .request = *request,
        .row_group = piece,
        .columns = skep_new_array(arena, Column, request->n_columns),
    };
    return (SkepPieceReader *) reader;
}

static void close_piece(SkepPieceReader *piece)
{
    skep_arena_free(((RowGroupReader *) piece)->arena);
}

static bool advance(SkepPieceReader *piece, size_t *n_rows, GError **error)
{
    RowGroupReader *reader = (RowGroupReader *) piece;
    reader->first_row += reader->length;
    uint64_t left = reader->request.footer->piece_rows[reader->row_group] - reader->first_row;
    *n_rows = reader->length = MIN(left, SKEP_VECTOR_SIZE);
    return true;
}

static bool open_column(RowGroupReader *reader, const SkepField *wanted, Column *column,
                        GError **error)
{
    const ParquetField *root = &((const ParquetFooter *) reader->request.footer)->root;
    size_t index;
    if (!skep_column_find(root->type, wanted->name, &index, error))
        return false;
    column->opened = true;
    if (index == root->n_children || wanted->type->id == SKEP_TYPE_NULL)
        return true;
    const ParquetField *field = &root->children[index];
    if (field->element != NULL && skep_column_can_convert(field->type, wanted->type))
        column->flat = skep_parquet_leaf_new(reader->arena, &reader->request, reader->row_group,
                                             field, wanted->type, error);
    else
        column->nested = skep_parquet_nested_new(reader->arena, &reader->request, reader->row_group,
                                                 field, wanted->type, error);
    return column->flat != NULL || column->nested != NULL;
}

static bool read_nested(RowGroupReader *reader, Column *column, SkepArena *arena, SkepVector *out,
                        GError **error)
{
    for (; column->next_nested_row < reader->first_row;
         column->next_nested_row += SKEP_VECTOR_SIZE) {
        g_autoptr(SkepArena) skipped = skep_arena_new(reader->arena->memory);
        if (!skep_parquet_nested_read(column->nested, SKEP_VECTOR_SIZE, skipped, out, error))
            return false;
    }
    column->next_nested_row += reader->length;
    return skep_parquet_nested_read(column->nested, reader->length, arena, out, error);
}

static bool read_column(SkepPieceReader *piece, size_t index, const uint32_t *rows, size_t n_rows,
                        SkepArena *arena, SkepVector *out, GError **error)
{
    RowGroupReader *reader = (RowGroupReader *) piece;
    const SkepField *wanted = &reader->request.columns[index];
    Column *column = &reader->columns[index];
    if (rows == NULL || n_rows == reader->length) {
        rows = NULL;
        n_rows = reader->length;
    }
    bool done = column->opened || open_column(reader, wanted, column, error);
    if (done && column->flat != NULL) {
        done = skep_parquet_leaf_read_flat(column->flat, reader->first_row, reader->length, rows,
                                           n_rows, arena, out, error);
    } else if (done && column->nested != NULL) {
        done = read_nested(reader, column, arena, out, error);
        if (done && rows != NULL)
            *out = skep_vector_gather(arena, out, rows, n_rows);
    } else if (done) {
        *out = skep_vector_null(arena, wanted->type);
    }
    return done || skep_fail_in_file(error, reader->request.file);
}

static bool stretch_statistics(SkepPieceReader *piece, size_t column,
                               SkepPieceStatistics *statistics)
{
    RowGroupReader *reader = (RowGroupReader *) piece;
    const SkepField *wanted = &reader->request.columns[column];
    ParquetPageIndex *index = &reader->columns[column].index;
    if (index->type == NULL) {
        const ParquetField *leaf =
            skep_parquet_find_leaf((const ParquetFooter *) reader->request.footer, wanted);
        index->type = wanted->type;
        if (leaf != NULL)
            *index = skep_parquet_page_index_read(reader->arena, &reader->request,
                                                  reader->row_group, leaf, wanted->type);
    }
    return skep_parquet_page_index_look_up(index, reader->first_row, reader->length, statistics);
}

static void add_extents(const ParquetChunk *chunks, const ParquetField *field,
                        const SkepType *wanted, GArray *extents)
{
    if (field->element != NULL) {
        const ParquetChunk *chunk = &chunks[field->leaf];
        SkepExtent parts[] = {
            { chunk->pages.offset, chunk->pages.size + PARQUET_READ_AHEAD },
            { chunk->column_index.offset, chunk->column_index.size },
            { chunk->offset_index.offset, chunk->offset_index.size },
        };
        g_array_append_vals(extents, parts, G_N_ELEMENTS(parts));
    }
    bool picks_fields =
        wanted != NULL && wanted->id == SKEP_TYPE_STRUCT && field->type->id == SKEP_TYPE_STRUCT;
    for (size_t i = 0; i < field->n_children && skep_check_stack(NULL); i++) {
        size_t place = 0;
        if (!picks_fields)
            add_extents(chunks, &field->children[i], NULL, extents);
        else if (skep_column_find(wanted, field->children[i].name, &place, NULL) &&
                 place < wanted->n_fields)
            add_extents(chunks, &field->children[i], wanted->fields[place].type, extents);
    }
}

static bool find_extents(const SkepReadRequest *request, size_t piece, GArray *extents)
{
    const ParquetFooter *footer = (const ParquetFooter *) request->footer;
    for (size_t i = 0; i < request->n_columns; i++) {
        size_t index = 0;
        if (skep_column_find(footer->root.type, request->columns[i].name, &index, NULL) &&
            index < footer->root.n_children)
            add_extents(footer->chunks[piece], &footer->root.children[index],
                        request->columns[i].type, extents);
    }
    return true;
}

const SkepFormat skep_format_parquet = {
    .name = "parquet",
    .extension = ".parquet",
    .columnar = true,
    .read_footer = skep_parquet_read_footer,
    .free_footer = skep_parquet_free_footer,
    .piece_statistics = skep_parquet_piece_statistics,
    .find_extents = find_extents,
    .open_piece = open_piece,
    .advance = advance,
    .read_column = read_column,
    .stretch_statistics = stretch_statistics,
    .close_piece = close_piece,
    .check_writable = skep_parquet_check_writable,
    .open_writer = skep_parquet_open_writer,
    .write_batch = skep_parquet_write_batch,
    .written_size = skep_parquet_written_size,
    .finish_writer = skep_parquet_finish_writer,
    .free_writer = skep_parquet_free_writer,
};
