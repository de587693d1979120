/* pages.c - steps through a column chunk's pages. */
#include "storage/formats/parquet/pages.h"

#include <libdeflate.h>

#include "storage/formats/parquet/compact.h"

#define USUAL_HEADER_SIZE 256
#define LARGEST_HEADER ((size_t) 16 << 20)

void skep_parquet_pages_init(ParquetPageReader *reader, const SkepReadRequest *request,
                             const ParquetChunk *chunk, const ParquetElement *element)
{
    *reader = (ParquetPageReader){
        .memory = request->context->memory,
        .file = request->file,
        .chunk = chunk,
        .holds_numbers = element->type != PARQUET_BYTE_ARRAY && element->type != PARQUET_BOOLEAN,
        .next_offset = chunk->pages.offset,
    };
}

void skep_parquet_pages_clear(ParquetPageReader *reader)
{
    skep_buffer_free(reader->window);
}

static uint64_t bytes_from(const ParquetPageReader *reader, uint64_t offset)
{
    uint64_t file_size = skep_file_status(reader->file)->identity.size;
    return file_size - MIN(offset, file_size);
}

/* The bytes at `offset`, which the file has. They last until the next call. */
static bool fetch(ParquetPageReader *reader, uint64_t offset, size_t size, SkepInput *bytes,
                  GError **error)
{
    ParquetExtent *windowed = &reader->windowed;
    if (reader->window == NULL || offset < windowed->offset ||
        offset + size > windowed->offset + windowed->size) {
        size_t wanted =
            MAX(size + USUAL_HEADER_SIZE, MIN(PARQUET_READ_AHEAD, reader->chunk->pages.size));
        *windowed = (ParquetExtent){ offset, MIN(wanted, bytes_from(reader, offset)) };
        if (reader->window == NULL || skep_buffer_capacity(reader->window) < windowed->size) {
            skep_buffer_free(reader->window);
            reader->window = skep_buffer_new(reader->memory, windowed->size, error);
        }
        if (reader->window == NULL ||
            !skep_file_read(reader->file, offset, reader->window, windowed->size, error))
            return false;
    }
    *bytes = skep_input(reader->window + (offset - windowed->offset), size);
    return true;
}

static size_t read_size(CompactStruct *fields)
{
    int64_t size = skep_compact_integer(fields);
    if (size >= 0 && size <= INT32_MAX)
        return (size_t) size;
    skep_input_fail(fields->input);
    return 0;
}

/* A DataPageHeader, or a DictionaryPageHeader, whose first two fields are the same. */
static void read_first_version(CompactStruct fields, bool has_levels, ParquetPage *page)
{
    while (skep_compact_next(&fields)) {
        if (fields.id == 1)
            page->n_entries = read_size(&fields);
        else if (fields.id == 2)
            page->encoding = read_size(&fields);
        else if (fields.id == 3 && has_levels)
            page->definition_encoding = read_size(&fields);
        else if (fields.id == 4 && has_levels)
            page->repetition_encoding = read_size(&fields);
    }
}

static void read_second_version(CompactStruct fields, ParquetPage *page)
{
    while (skep_compact_next(&fields)) {
        if (fields.id == 1)
            page->n_entries = read_size(&fields);
        else if (fields.id == 4)
            page->encoding = read_size(&fields);
        else if (fields.id == 5)
            page->definitions_size = read_size(&fields);
        else if (fields.id == 6)
            page->repetitions_size = read_size(&fields);
        else if (fields.id == 7)
            page->compressed = skep_compact_boolean(&fields);
    }
}

static void parse_header(SkepInput *input, ParquetPage *page)
{
    *page = (ParquetPage){ .compressed = true };
    for (CompactStruct fields = { input }; skep_compact_next(&fields);) {
        if (fields.id == 1) {
            page->type = read_size(&fields);
        } else if (fields.id == 2) {
            page->size = read_size(&fields);
        } else if (fields.id == 3) {
            page->stored_size = read_size(&fields);
        } else if (fields.id == 4) {
            page->checksum = (uint32_t) skep_compact_integer(&fields);
            page->has_checksum = true;
        } else if (fields.id == 5 || fields.id == 7) {
            read_first_version(skep_compact_struct(&fields), fields.id == 5, page);
        } else if (fields.id == 8) {
            read_second_version(skep_compact_struct(&fields), page);
        }
    }
}

/* A header's length shows only in parsing it, and its statistics can be long. */
static bool read_header(ParquetPageReader *reader, ParquetPage *page, GError **error)
{
    uint64_t offset = reader->next_offset;
    size_t most = MIN(bytes_from(reader, offset), LARGEST_HEADER);
    for (size_t size = MIN(USUAL_HEADER_SIZE, most); size > 0; size = MIN(16 * size, most)) {
        SkepInput input;
        if (!fetch(reader, offset, size, &input, error))
            return false;
        parse_header(&input, page);
        page->offset = offset + size - skep_input_left(&input);
        size_t levels_size = page->definitions_size + page->repetitions_size;
        if (!input.failed && page->stored_size <= bytes_from(reader, page->offset) &&
            levels_size <= MIN(page->size, page->stored_size))
            return true;
        if (!input.failed || size == most)
            break;
    }
    return skep_fail_damaged(error, "The page at byte %" G_GUINT64_FORMAT " is damaged.", offset);
}

bool skep_parquet_next_page(ParquetPageReader *reader, ParquetPage *page, GError **error)
{
    const ParquetExtent *pages = &reader->chunk->pages;
    do {
        if (reader->next_offset - pages->offset >= pages->size)
            return skep_fail_damaged(error, "A column has fewer values than the footer says.");
        if (!read_header(reader, page, error))
            return false;
        reader->next_offset = page->offset + page->stored_size;
    } while (page->type != PARQUET_DATA_PAGE && page->type != PARQUET_DATA_PAGE_V2 &&
             page->type != PARQUET_DICTIONARY_PAGE);
    return true;
}

/* Writers give a column of few distinct values a dictionary. Many distinct numbers shrink this much
 * only where neighbours repeat, as the keys of clustered rows do. */
static bool has_runs(const ParquetPageReader *reader, const ParquetPage *page)
{
    return reader->holds_numbers && page->type != PARQUET_DICTIONARY_PAGE &&
           page->encoding == PARQUET_PLAIN && page->size >= 3 * page->stored_size;
}

bool skep_parquet_load_page(ParquetPageReader *reader, const ParquetPage *page, uint8_t *body,
                            GError **error)
{
    SkepInput stored;
    if (!fetch(reader, page->offset, page->stored_size, &stored, error))
        return false;
    if (page->has_checksum && libdeflate_crc32(0, stored.next, page->stored_size) != page->checksum)
        return skep_fail_damaged(
            error, "The page at byte %" G_GUINT64_FORMAT " fails its checksum.", page->offset);
    size_t levels_size = page->definitions_size + page->repetitions_size;
    memcpy(body, skep_input_take(&stored, levels_size).next, levels_size);
    size_t size = page->size - levels_size;
    SkepCodec codec = page->compressed ? reader->chunk->codec : SKEP_CODEC_NONE;
    uint8_t *values = body + levels_size;
    if (size > 0 &&
        !(has_runs(reader, page) ? skep_decompress_runs(codec, stored, values, &size, error)
                                 : skep_decompress(codec, stored, values, &size, error)))
        return false;
    return size == page->size - levels_size ||
           skep_fail_damaged(error, "The page at byte %" G_GUINT64_FORMAT " is too short.",
                             page->offset);
}
