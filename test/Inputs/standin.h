// What a test can ask of the stand-in CUDA driver.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

#ifdef __cplusplus
extern "C" {
#endif

bool standin_is_pinned(const void *ptr, size_t bytes);
size_t standin_pinned_bytes(void);
/// The number of driver calls so far.
unsigned long standin_calls(void);
/// Starts a kernel that reads these bytes until the next cuCtxSynchronize. The
/// driver aborts if any of them is not pinned, now or before then.
void standin_launch(const void *ptr, size_t bytes);
/// Makes cuMemHostRegister fail once, after this many more successes.
void standin_fail_register_after(int successes);
/// The depth of this thread's context stack.
int standin_context_depth(void);

#ifdef __cplusplus
}
#endif

#define EXPECT(condition)                                                      \
  ((condition) ? (void)0                                                       \
               : (fprintf(stderr, "%s:%d: expected %s\n", __FILE__, __LINE__,  \
                          #condition),                                         \
                  abort()))
