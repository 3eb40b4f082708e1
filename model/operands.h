// A kernel's uses, where its operator is known. Its words still say which of the operator's tensors it has.
#pragma once

#include <span>
#include <vector>

#include "model/footprint.h"
#include "model/operators.h"

namespace graphlint::model {

void bind_operands(const Memory& memory, const Kernel& kernel, const Operators::Current& current,
                   std::span<const events::KernelLaunched::Word> words, Pageable pageable, std::vector<Use>& uses);

}  // namespace graphlint::model
