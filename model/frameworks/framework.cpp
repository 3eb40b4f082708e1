#include "model/frameworks/framework.h"

#include <array>

namespace graphlint::model {
namespace frameworks {

const Framework& pytorch();
const Framework& triton();
const Framework& cupy();
const Framework& jax();
const Framework& onnx_runtime();
const Framework& rapids();
const Framework& pytest();
const Framework& python_libraries();

}  // namespace frameworks

std::span<const Framework* const> all_frameworks() {
  static const std::array kAll{&frameworks::pytorch(), &frameworks::triton(),          &frameworks::cupy(),
                               &frameworks::jax(),     &frameworks::onnx_runtime(),    &frameworks::rapids(),
                               &frameworks::pytest(),  &frameworks::python_libraries()};
  return kAll;
}

std::string_view advice_for(Advice advice, const Call& call, std::string_view plain, const Operator* op) {
  if (call.stack == nullptr) return plain;
  const Framework* framework = op != nullptr && op->framework != nullptr ? op->framework : call.stack->framework;
  if (framework == nullptr || framework->advise == nullptr) return plain;
  const std::string_view own = framework->advise(advice, *call.stack);
  return own.empty() ? plain : own;
}

}  // namespace graphlint::model
