//===- Candidates.h - The functions that kernel=NAME can mean -------------===//

#ifndef GPUFIX_ANALYSIS_CANDIDATES_H
#define GPUFIX_ANALYSIS_CANDIDATES_H

#include "Analysis/Kernels.h"
#include "Support/SymbolNames.h"

namespace gpufix {

/// A function, or an alias of one.
struct Candidate {
  llvm::GlobalValue *Symbol;
  llvm::Function *Body;
  FunctionName Name;
};
using Candidates = llvm::SmallVector<const Candidate *, 4>;

/// Leaves those with the highest score.
template <typename Scorer> void keepBest(Candidates &All, Scorer Score) {
  int Best = std::numeric_limits<int>::min();
  for (const Candidate *C : All)
    Best = std::max<int>(Best, Score(*C));
  llvm::erase_if(All,
                 [&](const Candidate *C) { return int(Score(*C)) != Best; });
}

/// Those that \p Given fits. A definition goes before a closer fit, and that
/// before being a kernel already.
inline Candidates findBestFits(llvm::StringRef Given,
                               llvm::ArrayRef<Candidate> All) {
  Candidates Found;
  for (const Candidate &C : All)
    if (C.Name.match(Given))
      Found.push_back(&C);
  keepBest(Found, [](auto &C) { return !C.Body->isDeclaration(); });
  keepBest(Found, [&](auto &C) { return C.Name.match(Given); });
  keepBest(Found, [](auto &C) { return isKernel(*C.Body); });
  return Found;
}

} // namespace gpufix

#endif // GPUFIX_ANALYSIS_CANDIDATES_H
