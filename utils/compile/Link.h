//===- Link.h - Make a code object of an AMDGPU object, in memory ---------===//

#ifndef GPUFIX_COMPILE_LINK_H
#define GPUFIX_COMPILE_LINK_H

#include <string>

namespace gpufix {

/// Replaces the object \p Code with what `ld.lld -shared` makes of it. Returns
/// false after adding an error to \p Log.
bool linkCodeObject(std::string &Code, std::string &Log);

} // namespace gpufix

#endif // GPUFIX_COMPILE_LINK_H
