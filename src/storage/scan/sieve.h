/* sieve.h - runs a scan's steps over the blocks that one thread reads. */
#pragma once

#include "storage/scan/piece.h"

typedef struct SkepSieve SkepSieve;

/* It lives in `lasting`. */
SkepSieve *skep_sieve_new(const SkepScan *scan, SkepArena *lasting);

/* Drops from the piece's current block the rows that fail a step. */
bool skep_sieve_run(SkepSieve *sieve, SkepPiece *piece, GError **error);
