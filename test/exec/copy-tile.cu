// RUN: %agree %s --blocks 128,1,1 37,1,1 8,5,3 -- --grid 1 --arg buffer=i8:32768 --arg buffer=i32:1536 --arg i32=1

#define LAUNCHED __attribute__((annotate("gpufix.workgroup-size=SHAPE")))
#include "../exec/Inputs/staging.h"

STAGING(dense, __gpufix_copy_tile(tile, in, 16, 256, 256, 1024, 16))
STAGING(with_tail, __gpufix_copy_tile(tile + 16, in, 7, 176, 176, 208, 16))
STAGING(padded_short_rows, __gpufix_copy_tile(tile, in, 9, 128, 144, 512, 16))
STAGING(padded_long_rows, __gpufix_copy_tile(tile, in, 5, 1024, 1040, 2048, 16))
STAGING(bands, __gpufix_copy_tile(tile, __builtin_assume_aligned(in, 16), 3,
                                  271, 288, 304, 1))
STAGING(odd_halves, __gpufix_copy_tile(tile + 2, in + 6, 11, 38, 42, 50, 2))
STAGING(backwards, __gpufix_copy_tile(tile, in + 4096, 8, 64, 64, -512, 8))
STAGING(run_time, long bytes = 100L * one;
        __gpufix_copy_tile(tile, in, 13L * one, bytes, bytes, 400, 4))
STAGING(no_rows, __gpufix_copy_tile(tile, in, one - 1, 64, 64, 64, 16))

#undef LAUNCHED
#define LAUNCHED
STAGING(unstated_shape, __gpufix_copy_tile(tile, in, 19, 272, 272, 1024, 16))
