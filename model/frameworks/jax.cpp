// JAX, and XLA under it or under TensorFlow.
#include "model/frameworks/framework.h"
#include "model/text_match.h"

namespace graphlint::model::frameworks {
namespace {

Framework::Allocator xla_allocator_of(const Frame& frame) {
  return {starts_with_any(frame.module, {"xla_cuda", "libjax", "libtensorflow", "pjrt"}) ? "XLA's arena" : ""};
}

}  // namespace

const Framework& jax() {
  static const Framework kFramework{
      .packages = {"jax", "jaxlib", "flax"}, .modules = {"libjax", "xla_cuda"}, .allocator_of = xla_allocator_of};
  return kFramework;
}

}  // namespace graphlint::model::frameworks
