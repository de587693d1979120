/* json.h - JSON text to vectors and back, and the schema of some JSON, by Spark's rules. */
#pragma once

#include "codecs/value_formats.h"

typedef struct {
    SkepValueFormats formats;
    SkepParseMode mode;
    const char *corrupt_column; /* in PERMISSIVE mode, a STRING field of this name gets bad text */
    unsigned syntax;            /* SkepJsonSyntax */
    /* Reading files: keys match in any letter case, and an array at the top holds rows. */
    bool for_files;
    bool keep_null_fields, pretty;                                             /* writing */
    bool primitives_as_string, prefer_decimal, infer_timestamp, drop_all_null; /* inference */
} SkepJsonOptions;

/* Spark's defaults. Options, and all that is made with them, live in the given arenas. */
SkepJsonOptions *skep_json_options_new(SkepArena *arena, const SkepContext *context);
/* Keys ignore letter case. One that the codec does not know, such as multiLine, is skipped. */
bool skep_json_options_set(SkepJsonOptions *options, const char *key, const char *value,
                           GError **error);

/* Reading. One thread calls start, read for any number of records, and finish; and again. */

typedef struct SkepJsonReader SkepJsonReader;

/* `type` is a STRUCT of the wanted columns, or an ARRAY, a MAP or VARIANT. */
SkepJsonReader *skep_json_reader_new(SkepArena *lasting_arena, const SkepType *type,
                                     const SkepJsonOptions *options, GError **error);
void skep_json_reader_start(SkepJsonReader *reader, SkepArena *batch_arena);
/* Adds the rows of one record. A blank one has none, as has a malformed one in DROPMALFORMED mode.
 * Strings may refer to `text`. It fails for a malformed record in FAILFAST mode, with a message
 * that gives the reason and the byte's place in the record. */
bool skep_json_reader_read(SkepJsonReader *reader, const char *text, size_t length, GError **error);
void skep_json_reader_add_null(SkepJsonReader *reader);
size_t skep_json_reader_count(const SkepJsonReader *reader);
/* A flat vector of all those rows, which may be more than SKEP_VECTOR_SIZE. */
SkepVector skep_json_reader_finish(SkepJsonReader *reader);

/* Inference. */

typedef struct SkepJsonInference SkepJsonInference;

SkepJsonInference *skep_json_inference_new(SkepArena *arena, const SkepJsonOptions *options);
/* False if the record is not JSON. It then has learnt nothing from it, except in FAILFAST mode,
 * which spares that check. */
bool skep_json_inference_add(SkepJsonInference *inference, const char *text, size_t length);
/* Learns all that `other` has. */
void skep_json_inference_merge(SkepJsonInference *inference, const SkepJsonInference *other);
/* The type that holds all the records; for files it is a STRUCT, perhaps of no fields. */
const SkepType *skep_json_inference_type(SkepJsonInference *inference);

/* Writing. */

typedef struct SkepJsonWriter SkepJsonWriter;

/* It is immutable, so threads may share it. */
const SkepJsonWriter *skep_json_writer_new(SkepArena *arena, const SkepJsonOptions *options,
                                           GError **error);
/* To write a batch, wrap its columns, flattened, as the children of a STRUCT vector. */
void skep_json_write(const SkepJsonWriter *writer, GString *text, const SkepVector *vector,
                     size_t row);
