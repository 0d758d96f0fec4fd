// Which manifests a module takes, and how it refuses the others.
// REQUIRES: cuda-headers, hip-headers
// RUN: %{images} && %{build} && %{cuda} && %{hip}

#include "check.h"

#define SCALAR "{\"size\": 4, \"kind\": \"scalar\"}"
#define KERNEL(name, parameters, bindings)                                     \
  "{\"name\": \"" name "\", \"parameters\": [" parameters                      \
  "], \"bindings\": [" bindings "]}"
#define TILED KERNEL("tiled", SCALAR, "")

static char text[1024];

static const char *write_for(const char *triple, const char *chip,
                             const char *kernels) {
  snprintf(text, sizeof text,
           "\xef\xbb\xbf{\"version\": 1, \"later\": [-0.5E+3, {\"\\u0000\": "
           "null}, true, 1e400, \"\\ud800\\\"\"],\r\n\t\"triple\": \"%s\", "
           "\"chip\": \"%s\", \"kernels\": [%s]}",
           triple, chip, kernels);
  return text;
}

static const char *write_manifest(const char *chip, const char *kernels) {
  return write_for(standin_is_hip() ? "amdgcn-amd-amdhsa"
                                    : "nvptx64-nvidia-cuda",
                   chip, kernels);
}

static gpufix_status offer(const char *json, size_t bytes) {
  gpufix_module *module = load_module();
  gpufix_status status = gpufix_module_set_manifest(module, json, bytes);
  OK(gpufix_module_unload(module));
  return status;
}

static gpufix_status offer_kernels(const char *kernels) {
  return offer(write_manifest("", kernels), 0);
}

static void check_syntax(void) {
  size_t length = strlen(write_manifest("", TILED));
  OK(offer(text, length));
  OK(offer(text, length + 1));
  // Each is on the heap, so that a sanitizer sees a read past its end.
  for (size_t bytes = 1; bytes != length; ++bytes) {
    char *start = malloc(bytes);
    EXPECT(start);
    FAILS(offer(memcpy(start, text, bytes), bytes), INVALID_ARGUMENT,
          "the manifest is");
    free(start);
  }
  FAILS(offer(text, length - 1), INVALID_ARGUMENT, "cut short");
  static const char *const malformed[] = {
      "[1,]",    "[,1]",        "{\"a\" 1}", "{a: 1}", "[01]", "[1.]", "[1e]",
      "\"\\x\"", "\"\\u12g4\"", "\"\n\"",    "[1 2]",  "{} x", "nul",  "[-]"};
  for (size_t i = 0; i != sizeof malformed / sizeof *malformed; ++i)
    FAILS(offer(malformed[i], 0), INVALID_ARGUMENT, "not JSON: expected");
  FAILS(offer("\xff\xfe{\0}\0", 6), INVALID_ARGUMENT, "UTF-16");
  static char deep[1 << 20];
  FAILS(offer(memset(deep, '[', sizeof deep), sizeof deep), INVALID_ARGUMENT,
        "nested more than 64 deep");
}

static void check_fields(void) {
  FAILS(offer("{\"version\": 2}", 0), UNSUPPORTED, "has version 2");
  FAILS(offer("{\"version\": 4294967297}", 0), INVALID_ARGUMENT, "'version'");
  FAILS(offer("[]", 0), INVALID_ARGUMENT, "needs a field 'version'");
  FAILS(offer_kernels(TILED ", " KERNEL("small", "{\"size\": -4}", "")),
        INVALID_ARGUMENT, "'size' that is an unsigned integer, in kernels[1]");
  FAILS(offer_kernels(KERNEL("tiled", SCALAR,
                             "{\"binding\": 0, \"parameter\": 9, "
                             "\"read_only\": true}")),
        INVALID_ARGUMENT, "'parameter' that is a pointer");
  FAILS(offer_kernels("{\"name\": \"small\", \"parameters\": [], "
                      "\"bindings\": [], \"workgroup_size\": [1, 0, 1]}"),
        INVALID_ARGUMENT, "three positive integers");
}

static void check_kernels(void) {
  OK(offer_kernels(
      KERNEL("gone", "", "") ", " KERNEL("ti\\u006Ced", SCALAR, "")));
  FAILS(offer_kernels(KERNEL("tiled\\u0000", SCALAR, "")), NOT_FOUND,
        "lists no kernel of this module");
  FAILS(offer_kernels(KERNEL("tiled", "", "")), INVALID_ARGUMENT,
        "gives kernel 'tiled' 0 parameters, but the kernel has 1");
  FAILS(
      offer_kernels(KERNEL("tiled", "{\"size\": 2, \"kind\": \"scalar\"}", "")),
      INVALID_ARGUMENT,
      "parameter 0 of kernel 'tiled' 2 bytes, but that has 4");

  gpufix_module *module = load_module();
  gpufix_launch_config config = {.grid = {1, 1, 1}, .block = {1, 1, 1}};
  OK(gpufix_module_set_manifest(
      module, write_manifest("", KERNEL("small", "", "")), 0));
  OK(gpufix_launch_buffers(get_kernel(module, "small"), &config, NULL, 0, NULL,
                           0));
  EXPECT(standin_last_launch().shared_bytes == 1000);
  FAILS(gpufix_launch_buffers(get_kernel(module, "large"), &config, NULL, 0,
                              NULL, 0),
        NOT_FOUND, "does not list the kernel (kernel 'large')");
  OK(gpufix_module_unload(module));

  // A bundle has every kernel that the stand-in is asked for.
  const char *bundle =
      standin_is_hip() ? "__CLANG_OFFLOAD_BUNDLE__" : "\x50\xed\x55\xba";
  OK(gpufix_module_load(&module, bundle, 0));
  OK(gpufix_module_set_manifest(
      module,
      write_manifest("", KERNEL("\\u00e9\\u20ac\\ud83d\\ude00\\/\\t", "", "")),
      0));
  OK(gpufix_launch_buffers(get_kernel(module, "\u00e9\u20ac\U0001f600/\t"),
                           &config, NULL, 0, NULL, 0));
  OK(gpufix_module_unload(module));
}

static void check_chips(void) {
  static const struct {
    const char *device, *chip;
    bool runs;
  } pairs[] = {
      {"sm_90", "sm_80", true},          {"sm_90", "sm_90a", true},
      {"sm_90", "sm_100", false},        {"sm_100", "sm_90a", false},
      {"sm_103", "sm_100f", true},       {"sm_120", "sm_100f", false},
      {"sm_90", "gfx90a", false},        {"gfx90a:xnack-", "gfx90a", true},
      {"gfx90a", "gfx90a:xnack-", true}, {"gfx90a", "gfx942", false},
      {"gfx90a", "gfx9-generic", true},  {"gfx90a", "gfx11-generic", false},
  };
  for (size_t i = 0; i != sizeof pairs / sizeof *pairs; ++i) {
    if ((*pairs[i].device == 'g') != standin_is_hip())
      continue;
    setenv("STANDIN_CHIP", pairs[i].device, 1);
    gpufix_status status = offer(write_manifest(pairs[i].chip, TILED), 0);
    if (pairs[i].runs)
      OK(status);
    else
      FAILS(status, UNSUPPORTED, pairs[i].device);
  }
  FAILS(offer(write_for(standin_is_hip() ? "nvptx64" : "amdgcn", "", TILED), 0),
        UNSUPPORTED, "but device 0 is");
}

int main(void) {
  check_syntax();
  check_fields();
  check_kernels();
  check_chips();
}
