//===- LaneMoves.h - How AMD's chips move a word between lanes ------------===//
//
// A row is 16 lanes, and a half is 32. Every chip in the table has readlane,
// ds_swizzle, ds_bpermute, and DPP's permutations of a quad, mirrors and
// rotations. This has what differs among the generations.
//
//===----------------------------------------------------------------------===//

#ifndef GPUFIX_TARGET_LANEMOVES_H
#define GPUFIX_TARGET_LANEMOVES_H

#include "Target/Chips.h"
#include "llvm/TargetParser/TargetParser.h"

namespace gpufix::amdgpu {

/// The values of a DPP instruction's control. Those below 0x100 list the source
/// of each lane of a quad, two bits each.
enum DPPControl : std::uint16_t {
  QuadIdentity = 0xe4,
  RowRotateRight = 0x120,
  RowMirror = 0x140,
  HalfRowMirror = 0x141,
  /// Each row reads the last lane of the row before it.
  RowBroadcast15 = 0x142,
  /// The upper half reads lane 31.
  RowBroadcast31 = 0x143,
  /// Each row reads its first lane.
  RowShare = 0x150,
  RowXor = 0x160,
};

struct LaneMoves {
  /// RowShare, RowXor and permlanex16, which replaced the row broadcasts.
  bool HasRowXor;
  /// permlane64.
  bool SwapsHalves;
  /// In a wave of 64, ds_bpermute reaches the other half too.
  bool GathersAcrossHalves;
};

inline LaneMoves getLaneMoves(const Chip &TheChip) {
  constexpr unsigned First = 8;
  // clang-format off
  static constexpr LaneMoves ByGeneration[] = {
      //           row xor  swap   gather
      /* gfx8  */ {false,   false, true},
      /* gfx9  */ {false,   false, true},
      /* gfx10 */ {true,    false, false},
      /* gfx11 */ {true,    true,  false},
      /* gfx12 */ {true,    true,  true}};
  // clang-format on
  unsigned Row = llvm::AMDGPU::getIsaVersion(TheChip.Name).Major - First;
  assert(Row < std::size(ByGeneration) && "each known AMD chip needs a row");
  return ByGeneration[Row];
}

} // namespace gpufix::amdgpu

#endif // GPUFIX_TARGET_LANEMOVES_H
