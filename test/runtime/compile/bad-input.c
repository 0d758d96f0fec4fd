// Bad input gives diagnostics. Nothing is printed or written, the process goes
// on, and the next compile works.
//
// RUN: clang -D_GNU_SOURCE -pthread %s %with_compile -o %t
// RUN: llvm-as < %root/docs/examples/tile-copy.ll > %t.bc
// RUN: rm -rf %t.folder && mkdir %t.folder && cd %t.folder
// RUN: env TMPDIR=%t.folder %t %t.bc 2>&1 | count 0
// RUN: ls -A | count 0

#include "Inputs/compiling.h"

static void check_arguments(void) {
  REFUSED("not a chip", small, NULL, NULL);
  REFUSED("not a chip", small, "sm_80;disable=verify", NULL);
  REFUSED("CHIP is a name", small, "volta", NULL);
  REFUSED("does not know sm_11", small, "sm_11", NULL);
  REFUSED("does not know gfx1", small, "gfx1", NULL);
  REFUSED("does not know PTX 99.9", small, "sm_80+ptx999", NULL);
  REFUSED("PTX", small, "sm_90+ptx60", NULL);
  REFUSED("has no xnack", small, "gfx1100:xnack+", NULL);
  REFUSED("unknown option 'fast'", small, "sm_80", "fast");
  REFUSED("writes no file", small, "sm_80", "manifest=m.json");
  REFUSED("disable=interface", KERNEL(""), "sm_80", "disable=interface");
  REFUSED("disable=manifest", small, "sm_80", "disable=manifest");
  COMPILES(small, "amdgcn-amd-amdhsa--gfx942:sramecc+:xnack-", "");

  size_t bytes = strlen(small);
  gpufix_output ir = GPUFIX_OUTPUT_IR;
  EXPECT(ends(gpufix_compile(small, bytes, "sm_80", -1, "", ir), 0, "level"));
  EXPECT(ends(gpufix_compile(small, bytes, "sm_80", 3, "", 9), 0, "output"));
  EXPECT(ends(gpufix_compile(NULL, bytes, "sm_80", 3, "", ir), 0, "null"));
  EXPECT(ends(NULL, false, "memory"));
}

static void check_modules(const char *chip) {
  REFUSED("no kernel", "", chip, NULL);
  REFUSED("at line 2, column 1", KERNEL("nonsense"), chip, NULL);
  REFUSED("does not dominate", KERNEL("%a = add i32 %b, 1\n%b = add i32 %a, 1"),
          chip, NULL);
  REFUSED("'missing'",
          "declare void @missing()\n" KERNEL("call void @missing()"), chip,
          NULL);
  REFUSED(".bc is not under absent",
          "declare float @sinf(float)\n" KERNEL(
              "%a = load float, ptr %p\n%b = call float @sinf(float %a)\n"
              "store float %b, ptr %p"),
          chip, "device-libs=absent");
  COMPILES(small, chip, NULL);
}

static void check_back_ends(void) {
  REFUSED("needs nvptx64", "target triple = \"amdgcn-amd-amdhsa\"", "sm_80",
          "");
  REFUSED("is for sm_90", "declare void @f() \"target-cpu\"=\"sm_90\"", "sm_80",
          NULL);
  REFUSED("invalid instruction",
          KERNEL("call void asm sideeffect \"v_nonsense\", \"\"()"), "gfx942",
          NULL);
  REFUSED(
      "constraint",
      KERNEL(
          "%a = call i32 asm sideeffect \"s_nop 0\", \"={nowhere}\"()\nstore "
          "i32 %a, ptr %p"),
      "gfx942", NULL);
  REFUSED(
      "!nvvm.annotations",
      KERNEL(
          "") "!nvvm.annotations = !{!0}\n!0 = !{ptr @k, !\"texture\", !\"8\"}",
      "sm_80", NULL);
  // Only lld sees this symbol.
  REFUSED("undefined symbol: nowhere",
          "module asm \".data\"\nmodule asm \".quad nowhere\"\n" KERNEL(""),
          "gfx942", NULL);
  // A trial refuses the first, and the second is a fatal error of LLVM's.
  static const char too_new[] =
      "declare ptr @llvm.nvvm.mapa(ptr, i32)\n" KERNEL(
          "%q = call ptr @llvm.nvvm.mapa(ptr %p, i32 1)\nstore i8 0, ptr %q");
  REFUSED("the first chip that has it is sm_90", too_new, "sm_80", NULL);
  REFUSED("LLVM failed while generating code: Cannot select", too_new, "sm_80",
          "disable=legalize");
  // LLVM writes this to standard output.
  static const char prints[] =
      "module asm \".print \\22hello\\22\"\n" KERNEL("");
  EXPECT(ends(compile(prints, "gfx942", NULL), true, "hello"));
}

/// LLVM's parser has no limit on its depth, so the stack overflows.
static void check_crash(void) {
  enum { depth = 1 << 21 };
  static char deep[depth] = "@v = global ";
  memset(deep + strlen(deep), '{', depth - strlen(deep) - 1);
  REFUSED("it crashed", deep, "sm_80", NULL);
}

static void check_truncated(size_t bytes) {
  for (size_t kept = 1; kept < bytes / 2; kept += 37)
    EXPECT(ends(
        gpufix_compile(input, kept, "sm_80", 0, NULL, GPUFIX_OUTPUT_LOADABLE),
        false, "gpufix: "));
}

int main(int argc, char **argv) {
  EXPECT(argc == 2);
  check_arguments();
  check_back_ends();
  check_crash();
  check_truncated(read_input(argv[1]));
  check_modules(chips[0]);
  check_modules(chips[1]);
}
