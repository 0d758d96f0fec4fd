//===- AliasScopes.cpp - Tell LLVM which accesses are apart ---------------===//

#include "Transforms/AliasScopes.h"
#include "llvm/Analysis/ScopedNoAliasAA.h"
#include "llvm/IR/MDBuilder.h"

using namespace llvm;
using namespace gpufix;

AliasScopes::AliasScopes(LLVMContext &Ctx, StringRef Domain, unsigned Objects) {
  if (Objects < 2 || Objects > MaxObjects)
    return;
  MDBuilder Builder(Ctx);
  MDNode *Root = Builder.createAnonymousAliasScopeDomain(Domain);
  while (Scopes.size() != Objects)
    Scopes.push_back(Builder.createAnonymousAliasScope(Root));
}

void AliasScopes::tag(Instruction &I, ArrayRef<unsigned> Own,
                      function_ref<bool(unsigned)> IsApart) const {
  SmallVector<Metadata *, 8> Inside, Outside;
  for (auto [Object, Scope] : enumerate(Scopes)) {
    if (is_contained(Own, Object))
      Inside.push_back(Scope);
    else if (!IsApart || IsApart(Object))
      Outside.push_back(Scope);
  }
  for (auto [Kind, List] : {std::pair(LLVMContext::MD_alias_scope, &Inside),
                            std::pair(LLVMContext::MD_noalias, &Outside)})
    if (!List->empty())
      I.setMetadata(Kind,
                    MDNode::concatenate(I.getMetadata(Kind),
                                        MDNode::get(I.getContext(), *List)));
}

bool AliasScopes::isTagged(const Instruction &I, StringRef Domain) {
  const MDNode *List = I.getMetadata(LLVMContext::MD_alias_scope);
  return List && any_of(List->operands(), [&](const MDOperand &Scope) {
           const MDNode *Root = AliasScopeNode(cast<MDNode>(Scope)).getDomain();
           return Root && Root->getNumOperands() == 2 &&
                  Root->getOperand(1).equalsStr(Domain);
         });
}
