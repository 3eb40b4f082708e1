// The RAPIDS memory manager.
#include "model/frameworks/framework.h"

namespace graphlint::model::frameworks {
namespace {

Framework::Allocator rmm_allocator_of(const Frame& frame) {
  return {frame.module.starts_with("librmm") || frame.function.starts_with("rmm::") ? "RMM's pool" : ""};
}

}  // namespace

const Framework& rapids() {
  static const Framework kFramework{.allocator_of = rmm_allocator_of};
  return kFramework;
}

}  // namespace graphlint::model::frameworks
