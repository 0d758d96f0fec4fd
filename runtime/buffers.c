//===- buffers.c - Check a launch against the manifest --------------------===//

#include "module.h"
#include "registry.h"
#include "stream.h"
#include <stdlib.h>
#include <string.h>

/// What the plugin assumes of a binding's address.
enum { BINDING_ALIGNMENT = 16 };

/// The two lists of a launch.
typedef struct actuals {
  const gpufix_buffer *buffers;
  const gpufix_constant *constants;
  size_t buffer_count, constant_count;
} actuals;

static gpufix_status settle_block(uint32_t *block, const uint32_t *stated) {
  if (!block[0] && !block[1] && !block[2]) {
    memcpy(block, stated, 3 * sizeof *block);
    return *stated ? GPUFIX_SUCCESS
                   : gpufix_fail(GPUFIX_ERROR_INVALID_ARGUMENT,
                                 "the kernel states no workgroup size, so the "
                                 "launch must give a block");
  }
  if (!*stated || memcmp(block, stated, 3 * sizeof *block) == 0)
    return GPUFIX_SUCCESS;
  return gpufix_fail(GPUFIX_ERROR_INVALID_ARGUMENT,
                     "the block is %ux%ux%u, but the kernel's workgroup size "
                     "is %ux%ux%u",
                     block[0], block[1], block[2], stated[0], stated[1],
                     stated[2]);
}

/// How many bytes of \p buffer the device has, as far as the driver can tell.
/// One array may lie in several adjacent pins or mappings.
static size_t backed_bytes(gpufix_buffer buffer) {
  size_t known = 0;
  while (known < buffer.bytes) {
    char *at = (char *)buffer.address + known;
    void *base = NULL;
    size_t bytes = 0;
    int result = TRY(address_range, &base, &bytes, at);
    // The program would take this for a failure of its own.
    if (result)
      (void)TRY(hip_clear_error, );
    size_t offset = (uintptr_t)at - (uintptr_t)base;
    if (result || offset >= bytes)
      break;
    known += bytes - offset;
  }
  return known ? known : buffer.bytes;
}

static gpufix_status check_buffer(const formal *wanted, gpufix_buffer buffer) {
  if (buffer.bytes)
    CHECK(gpufix_check_range(buffer.address, buffer.bytes));
  if (wanted->is_binding && (uintptr_t)buffer.address % BINDING_ALIGNMENT)
    return gpufix_fail(GPUFIX_ERROR_INVALID_ARGUMENT,
                       "the address %p is not aligned to %d bytes",
                       buffer.address, BINDING_ALIGNMENT);
  size_t backed = backed_bytes(buffer);
  if (backed < buffer.bytes)
    return gpufix_fail(GPUFIX_ERROR_INVALID_ARGUMENT,
                       "%zu bytes at %p run past their allocation, which ends "
                       "after %zu",
                       buffer.bytes, buffer.address, backed);
  return GPUFIX_SUCCESS;
}

static gpufix_status check_constant(const formal *wanted,
                                    gpufix_constant constant) {
  if (constant.bytes != wanted->bytes)
    return gpufix_fail(GPUFIX_ERROR_INVALID_ARGUMENT,
                       "constant %u has %zu bytes, but the kernel takes %u",
                       wanted->index, constant.bytes, wanted->bytes);
  if (!constant.address)
    return gpufix_fail(GPUFIX_ERROR_INVALID_ARGUMENT,
                       "constant %u has no address", wanted->index);
  return GPUFIX_SUCCESS;
}

static bool share_bytes(gpufix_buffer a, gpufix_buffer b) {
  uintptr_t distance = (uintptr_t)b.address - (uintptr_t)a.address;
  return a.bytes && b.bytes && (distance < a.bytes || -distance < b.bytes);
}

/// Compares the binding \p last with the bindings from \p first up to it.
static gpufix_status check_apart(const formal *first, const formal *last,
                                 const gpufix_buffer *buffers) {
  for (; first != last; ++first)
    if (first->is_binding && !(first->is_read_only && last->is_read_only) &&
        share_bytes(buffers[first->index], buffers[last->index]))
      return gpufix_fail(
          GPUFIX_ERROR_INVALID_ARGUMENT,
          "bindings %u and %u overlap, and the kernel may write binding %u",
          first->binding, last->binding,
          (last->is_read_only ? first : last)->binding);
  return GPUFIX_SUCCESS;
}

/// The device's context is current.
static gpufix_status fill_params(void **params, const contract *terms,
                                 const actuals *given) {
  for (uint32_t i = 0; i != terms->buffers + terms->constants; ++i) {
    const formal *wanted = &terms->formals[i];
    if (!wanted->is_buffer) {
      CHECK(check_constant(wanted, given->constants[wanted->index]));
      params[i] = (void *)given->constants[wanted->index].address;
      continue;
    }
    const gpufix_buffer *buffer = &given->buffers[wanted->index];
    CHECK(gpufix_explain(check_buffer(wanted, *buffer),
                         ", in buffer %u, which is %s %u", wanted->index,
                         wanted->is_binding ? "binding" : "parameter",
                         wanted->is_binding ? wanted->binding : i));
    if (wanted->is_binding)
      CHECK(check_apart(terms->formals, wanted, given->buffers));
    params[i] = (void *)&buffer->address;
  }
  return GPUFIX_SUCCESS;
}

/// Completes \p config, and allocates \p params.
static gpufix_status prepare_launch(void ***params, gpufix_kernel *kernel,
                                    gpufix_launch_config *config,
                                    const actuals *given) {
  int device = 0;
  const contract *terms = NULL;
  CHECK(gpufix_use_stream(config->stream, &device));
  CHECK(gpufix_get_contract(&terms, kernel, device));
  if (given->buffer_count != terms->buffers ||
      given->constant_count != terms->constants)
    return gpufix_fail(GPUFIX_ERROR_INVALID_ARGUMENT,
                       "the launch has %zu buffers and %zu constants, but the "
                       "kernel takes %u and %u",
                       given->buffer_count, given->constant_count,
                       terms->buffers, terms->constants);
  CHECK(settle_block(config->block, terms->workgroup));
  *params = (void **)calloc(given->buffer_count + given->constant_count + 1,
                            sizeof **params);
  if (!*params)
    return gpufix_out_of_memory();
  visit state;
  CHECK(gpufix_enter(&state, device));
  return gpufix_leave(&state, fill_params(*params, terms, given));
}

static gpufix_status launch_checked(gpufix_kernel *kernel,
                                    const gpufix_launch_config *config,
                                    const actuals *given) {
  CHECK(REQUIRE(kernel));
  CHECK(REQUIRE(config));
  if ((given->buffer_count && !given->buffers) ||
      (given->constant_count && !given->constants))
    return gpufix_fail(GPUFIX_ERROR_INVALID_ARGUMENT,
                       "a list is null, but its count is not 0");
  gpufix_launch_config settled = *config;
  void **params = NULL;
  gpufix_status status = prepare_launch(&params, kernel, &settled, given);
  status = status ? gpufix_explain(status, " (kernel '%s')", kernel->name)
                  : gpufix_launch(kernel, &settled, params);
  free((void *)params);
  return status;
}

gpufix_status
gpufix_launch_buffers(gpufix_kernel *kernel, const gpufix_launch_config *config,
                      const gpufix_buffer *buffers, size_t buffer_count,
                      const gpufix_constant *constants, size_t constant_count) {
  actuals given = {buffers, constants, buffer_count, constant_count};
  return gpufix_trace(
      launch_checked(kernel, config, &given), "%s(%s, %zu, %zu)", __func__,
      kernel ? kernel->name : "null", buffer_count, constant_count);
}
