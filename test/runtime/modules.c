// REQUIRES: cuda-headers, hip-headers
// RUN: %{images} && %{build} && %{cuda} && %{hip}
// RUN: %if ptxas %{ ptxas -arch=sm_90 %t.cuda.image -o %t.cubin && env IMAGE=%t.cubin %t.cuda %}

#include "check.h"

static void loads_a_copy_on_each_device_when_needed(void) {
  gpufix_module *module = load_module();
  memset(image, 0, sizeof image);
  gpufix_kernel *kernel = get_kernel(module, "small");
  EXPECT(kernel == get_kernel(module, "small"));
  OK(gpufix_device_select(1));
  EXPECT(standin_live(STANDIN_MODULE) == 1);
  OK(launch(kernel, 0, NULL));
  EXPECT(standin_live(STANDIN_MODULE) == 2 &&
         standin_last_launch().device == 1 &&
         standin_last_launch().shared_bytes == 1000);
  OK(gpufix_device_select(0));
  OK(launch(kernel, 0, NULL));
  // Both launches are still pending.
  OK(gpufix_module_unload(module));
  EXPECT(standin_device() == 0);
}

static void borrows_an_image_of_size_zero(void) {
  gpufix_module *module;
  read_image();
  OK(gpufix_module_load(&module, image, 0));
  OK(launch(get_kernel(module, "plain"), 0, NULL));
  OK(gpufix_module_unload(module));
}

static void explains_a_bad_image(void) {
  gpufix_module *module;
  FAILS(gpufix_module_load(&module, "not code", 8), DRIVER,
        standin_is_hip() ? "hipErrorInvalidImage"
                         : "Missing .version directive");
  FAILS(gpufix_module_load(&module, NULL, 0), INVALID_ARGUMENT, "");
}

static void names_a_missing_kernel(void) {
  gpufix_module *module = load_module();
  gpufix_kernel *kernel;
  FAILS(gpufix_module_get_kernel(&kernel, module, "absent"), NOT_FOUND,
        "absent");
  OK(gpufix_module_unload(module));
}

static void recovers_from_a_failed_lookup(void) {
  const char *steps[] = {"GetFunction", "GetGlobal", "DtoH"};
  for (int i = 0; i != 3; ++i) {
    gpufix_module *module = load_module();
    gpufix_kernel *kernel;
    standin_fail_after(steps[i], 0, 1);
    gpufix_status status = gpufix_module_get_kernel(&kernel, module, "small");
    FAILS(status ? status : launch(kernel, 0, NULL), DRIVER, steps[i]);
    OK(launch(get_kernel(module, "small"), 0, NULL));
    EXPECT(standin_last_launch().shared_bytes == 1000);
    OK(gpufix_module_unload(module));
  }
}

int main(void) {
  loads_a_copy_on_each_device_when_needed();
  borrows_an_image_of_size_zero();
  explains_a_bad_image();
  names_a_missing_kernel();
  recovers_from_a_failed_lookup();
  EXPECT(standin_live(STANDIN_MODULE) == 0);
}
