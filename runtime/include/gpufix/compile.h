//===- compile.h - Compile IR in this process -----------------------------===//
//
// What `gpufix compile` does, from memory to memory. Link with
// -lgpufix_compile. Every function is thread-safe. None prints, writes a file
// or ends the process.
//
//===----------------------------------------------------------------------===//

#ifndef GPUFIX_COMPILE_H
#define GPUFIX_COMPILE_H

#include <stddef.h>

#define GPUFIX_API __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

// NOLINTNEXTLINE(performance-enum-size): foreign callers pass 32 bits.
typedef enum gpufix_output {
  /// What the driver loads: PTX for NVIDIA, a linked code object for AMD.
  GPUFIX_OUTPUT_LOADABLE = 0,
  /// PTX, or AMD's assembly.
  GPUFIX_OUTPUT_ASSEMBLY = 1,
  /// The optimized IR, as text.
  GPUFIX_OUTPUT_IR = 2,
} gpufix_output;

/// Owns all that the functions below return, until it is freed.
typedef struct gpufix_compilation gpufix_compilation;

/// Compiles the \p bytes of IR text or bitcode at \p ir, which need no final 0.
/// \p arch is a chip such as "sm_90", "sm_90+ptx80" or "gfx942:xnack-", and
/// \p level is from 0 to 3. \p options are the plugin's, as in
/// "assume-noalias;dynamic-shared", or null.
///
/// A failure gives a compilation too, with no code. Null means that there was
/// no memory for one, and the functions below take it for such a failure.
GPUFIX_API gpufix_compilation *gpufix_compile(const void *ir, size_t bytes,
                                              const char *arch, int level,
                                              const char *options,
                                              gpufix_output output);

/// The output, or null after a failure. A 0 follows it, which \p bytes does not
/// count. \p bytes may be null.
GPUFIX_API const void *
gpufix_compilation_code(const gpufix_compilation *compilation, size_t *bytes);

/// The manifest's JSON, or null after a failure.
GPUFIX_API const char *
gpufix_compilation_manifest(const gpufix_compilation *compilation);

/// The errors and warnings, each starting a line; empty if there are none.
GPUFIX_API const char *
gpufix_compilation_diagnostics(const gpufix_compilation *compilation);

GPUFIX_API void gpufix_compilation_free(gpufix_compilation *compilation);

#ifdef __cplusplus
}
#endif

#endif // GPUFIX_COMPILE_H
