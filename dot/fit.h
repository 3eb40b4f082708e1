// Chooses how much of an outline to open.
#pragma once

#include <functional>
#include <optional>

#include "dot/fold_outline.h"

namespace graphlint::dot {

// Nothing if even the least does not fit.
std::optional<Folded> fullest_that_fits(const OutlineFolder& folder, const std::function<bool(const Folded&)>& fits);

}  // namespace graphlint::dot
