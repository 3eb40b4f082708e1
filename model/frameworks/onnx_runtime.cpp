// ONNX Runtime.
#include "model/frameworks/framework.h"
#include "model/text_match.h"

namespace graphlint::model::frameworks {
namespace {

Framework::Allocator onnx_allocator_of(const Frame& frame) {
  return {contains(frame.module, "onnxruntime") ? "ONNX Runtime's arena" : ""};
}

}  // namespace

const Framework& onnx_runtime() {
  static const Framework kFramework{.allocator_of = onnx_allocator_of};
  return kFramework;
}

}  // namespace graphlint::model::frameworks
