; Where the manifest goes. To lit, two percent signs are one.
; RUN: rm -rf %t && mkdir %t && cd %t
; RUN: %opt '-passes=gpufix<arch=sm_90+ptx80;manifest=%%s.%%a.json>' %s -disable-output
; RUN: %opt '-passes=gpufix<arch=gfx942;manifest=%%a-100%%%%-%%%%a-%%x.json>' %s -disable-output
; RUN: ls | FileCheck %s --check-prefix=FILES --match-full-lines
; FILES: gfx942-100%-%a-%x.json
; FILES-NEXT: größe.ll.sm_90.json

; Names survive a JSON reader, and bytes that are not UTF-8 are replaced.
; RUN: python3 -m json.tool größe.ll.sm_90.json | FileCheck %s --check-prefix=NAMES
; NAMES: "source": "a \"b\"/gr\u00f6\u00dfe.ll"
; NAMES: "name": "say \"\u03c0\"\\\n"
; NAMES: "name": "bad\ufffd"

; RUN: not %opt '-passes=gpufix<arch=sm_90;manifest=missing/m.json>' %s -disable-output 2>&1 | FileCheck %s --check-prefix=UNWRITABLE
; UNWRITABLE: error: {{.*}}gpufix: cannot write the manifest: 'missing/m.json': No such file or directory

; Neither a host compilation nor one that fails writes anything.
; RUN: echo '__attribute__((global)) void k() {}' > k.cu
; RUN: env GPUFIX_OPTIONS=manifest=k.json clang %with_plugin -xhip -fno-hip-new-launch-api -nogpuinc -nogpulib --offload-host-only -S k.cu
; RUN: sed 's/"gpufix.kernel"/& "gpufix.workgroup-size"="0"/' %s | \
; RUN:   not %opt '-passes=gpufix<arch=sm_90;manifest=k.json>' -disable-output
; RUN: not ls k.json
; RUN: env GPUFIX_OPTIONS=manifest=k.json %cuda %with_plugin --offload-arch=sm_80 -S k.cu
; RUN: FileCheck %s --check-prefix=DEVICE < k.json
; DEVICE: "chip": "sm_80"
; DEVICE: "name": "_Z1kv"

source_filename = "a \22b\22/größe.ll"

define void @"say \22π\22\5C\0A"() "gpufix.kernel" { ret void }
define void @"bad\FF"() "gpufix.kernel" { ret void }
