// Triton.
#include "model/frameworks/framework.h"

namespace graphlint::model::frameworks {

const Framework& triton() {
  static const Framework kFramework{.packages = {"triton"}, .generated = {".triton/"}};
  return kFramework;
}

}  // namespace graphlint::model::frameworks
