// What the compile library's tests share.
#pragma once

#include "gpufix/compile.h"
#include "standin.h"
#include <string.h>

#define KERNEL(body)                                                           \
  "define void @k(ptr %p) \"gpufix.kernel\" {\n" body "\nret void\n}\n"

static const char small[] = "declare i32 @__gpufix_thread_id(i32)\n" KERNEL(
    "%t = call i32 @__gpufix_thread_id(i32 0)\n"
    "%at = getelementptr i32, ptr %p, i32 %t\n"
    "store i32 %t, ptr %at");

static const char *const chips[] = {"sm_80", "gfx942"};

static inline gpufix_compilation *compile(const char *ir, const char *arch,
                                          const char *options) {
  return gpufix_compile(ir, strlen(ir), arch, 3, options,
                        GPUFIX_OUTPUT_LOADABLE);
}

/// Frees \p made. Returns whether it has code or not, as \p has_code says, and
/// has \p words among its diagnostics.
static inline bool ends(gpufix_compilation *made, bool has_code,
                        const char *words) {
  size_t bytes;
  const void *code = gpufix_compilation_code(made, &bytes);
  const char *said = gpufix_compilation_diagnostics(made);
  bool is_right = !!code == has_code && !!bytes == has_code &&
                  !!gpufix_compilation_manifest(made) == has_code &&
                  !strstr(said, "error: ") == has_code && strstr(said, words);
  if (!is_right)
    fprintf(stderr, "%zu bytes, and: %s\n", bytes, said);
  gpufix_compilation_free(made);
  return is_right;
}

#define COMPILES(...) EXPECT(ends(compile(__VA_ARGS__), true, ""))
#define REFUSED(words, ...) EXPECT(ends(compile(__VA_ARGS__), false, words))

static char input[1 << 20];

/// Reads a file into `input`, and returns its size.
static inline size_t read_input(const char *path) {
  FILE *file = fopen(path, "rb");
  EXPECT(file);
  size_t bytes = fread(input, 1, sizeof input, file);
  EXPECT(bytes != sizeof input && !fclose(file));
  return bytes;
}
